-- One turn that changed files, passed every check, was neither pushback nor drew any, and was kept. In a project none
-- of whose work has been traced in git, `is_kept` is null.
with checked as (
    -- A commit has a check's result from its hooks, but is no check to show.
    select
        turn_id,
        array_sort(array_remove(array_agg(distinct case when target like 'git %' then '' else target end), '')) as checks,
        max(seq) as last_check
    from tool_calls
    where check_result is not null
    group by turn_id
    having bool_and(check_result = 'passed') and bool_or(target not like 'git %')
),

edited as (
    select turn_id, array_sort(array_agg(distinct relative_path)) as files, max(seq) as last_edit
    from file_edits
    where relative_path is not null
    group by turn_id
),

stopped as (
    select turn_id from events where kind = 'interrupt'
    union
    select turn_id from tool_calls where status = 'denied'
),

traced as (
    select distinct coalesce(sessions.project, '') as project
    from turn_kept
    inner join sessions on sessions.session_id = turn_kept.root_session_id
),

rejected as (
    select distinct root_session_id from outcomes where not passed or reverted
)

select
    turns.session_id, turns.root_session_id, turns.turn_id, turns.started_at, turns.model, sessions.agent,
    turns.agent_version, turns.effort, sessions.project, sessions.user_id, turns.task_type, sessions.run_id,
    turns.turn_number = 1 as is_opening, kept.is_kept, edited.files, checked.checks
from turns
inner join sessions on sessions.session_id = turns.session_id
inner join checked on checked.turn_id = turns.turn_id
inner join edited on edited.turn_id = turns.turn_id
left join stopped on stopped.turn_id = turns.turn_id
left join rejected on rejected.root_session_id = turns.root_session_id
left join turn_kept as kept on kept.turn_id = turns.turn_id
left join traced on traced.project = coalesce(sessions.project, '')
where not turns.drew_pushback
    and (turns.pushback is null)
    and (stopped.turn_id is null)
    and checked.last_check >= edited.last_edit
    and coalesce(kept.is_kept, (traced.project is null) and (rejected.root_session_id is null))
