-- The calls of one run, with their arguments where the text was kept. `edited` leaves out the files that are known
-- to be outside the session's working folder.
with paths as (
    select edits.call_id, case when sessions.cwd is null then edits.path else edits.relative_path end as path
    from file_edits as edits
    inner join sessions on sessions.session_id = edits.session_id
    where sessions.run_id = $run
),

edits as (
    select call_id, array_agg(path) as edited from paths where path is not null group by call_id
)

select
    calls.root_session_id, calls.tool, calls.kind, calls.targets, calls.status, calls.commands, edits.edited,
    texts.text as arguments
from tool_calls as calls
inner join sessions on sessions.session_id = calls.session_id
left join edits on edits.call_id = calls.call_id
left join (select call_id, text from messages where role = 'tool_call') as texts on texts.call_id = calls.call_id
where sessions.run_id = $run and sessions.role in ('main', 'subagent')
