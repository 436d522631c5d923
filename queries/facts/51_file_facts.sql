-- One file that a turn created or edited, under the model of its first edit: `is_created`, `edits`,
-- `later_responses` that edited it after the first, `rounds`, `rewrites` (later responses that took
-- out lines written in the turn), `own_lines_removed`, and the turn's size as `turn_calls`. `mends` are the failed
-- runs after which it rewrote such lines, and `passage_rewrites` how often it rewrote any one passage. `file_role`
-- is `code`, `test` or `prose`, and null for a temporary file or the agent's own plans.
with starts as (
    select turn_key, path, min(seq) as seq from work_edits group by turn_key, path
),

firsts as (
    select
        edits.turn_key, edits.path, edits.call_id, edits.seq, edits.response,
        bool_or(edits.operation = 'create') as is_created,
        min(project_edits.file_role) as file_role
    from starts
    inner join work_edits as edits
        on edits.turn_key = starts.turn_key and edits.path = starts.path and edits.seq = starts.seq
    left join project_edits on project_edits.call_id = edits.call_id and project_edits.path = edits.path
    group by edits.turn_key, edits.path, edits.call_id, edits.seq, edits.response
),

marked as (
    select
        firsts.call_id, firsts.path, firsts.is_created, firsts.file_role,
        edits.seq, edits.response, edits.round, edits.own_lines_removed, edits.passage_rewrites,
        case when edits.failure_seq >= firsts.seq then edits.failure_seq end as failure_seq,
        -- Every line of a new file is the agent's own, also where an edit shows only part of one.
        edits.response <> firsts.response
            and (edits.own_lines_removed > 0 or (firsts.is_created and coalesce(edits.lines_removed, 1) > 0))
            as is_rewrite
    from firsts
    inner join work_edits as edits on edits.turn_key = firsts.turn_key and edits.path = firsts.path
),

files as (
    select
        call_id,
        path,
        is_created,
        count(distinct seq) as edits,
        count(distinct response) - 1 as later_responses,
        count(distinct round) as rounds,
        count(distinct case when is_rewrite then response end) as rewrites,
        sum(own_lines_removed) as own_lines_removed,
        count(distinct case when is_rewrite then failure_seq end) as mends,
        max(passage_rewrites) as passage_rewrites,
        file_role
    from marked
    group by call_id, path, is_created, file_role
),

sizes as (
    select turn_key, count(*) as turn_calls from work_calls group by turn_key
)

select
    calls.session_id,
    calls.root_session_id,
    calls.turn_id,
    calls.started_at,
    calls.model,
    calls.agent,
    calls.agent_version,
    calls.effort,
    calls.project,
    calls.user_id,
    calls.task_type,
    calls.run_id,
    files.*,
    sizes.turn_calls
from files
inner join work_calls as calls on calls.call_id = files.call_id
inner join sizes on sizes.turn_key = calls.turn_key
