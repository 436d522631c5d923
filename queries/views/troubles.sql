-- One turn, with the signs that it went badly and the counts that suggest why. A session's verdict falls
-- on its last turn that changed a file, or else on its last.
with calls as (
    select
        turn_id,
        count(*) as calls,
        count(case when error_class = 'not_found' then 1 end) as missing_files,
        count(case when kind = 'search' and status = 'ok' and is_empty_result then 1 end) as empty_searches,
        count(case when error_class in ('unknown_tool', 'not_read') then 1 end) as wrong_tools,
        count(case when error_class in ('bad_arguments', 'edit_mismatch') then 1 end) as bad_arguments,
        bool_or(kind in ('edit', 'write') and status = 'ok') as has_edits,
        coalesce(max(case when check_result = 'failed' then seq end), -1)
            > coalesce(max(case when check_result = 'passed' then seq end), -1) as ends_failing
    from tool_calls
    group by turn_id
),

stops as (
    select
        turn_id,
        bool_or(kind = 'interrupt') as is_interrupted,
        bool_or(kind = 'steer' and detail = 'correction') as is_steered
    from events
    group by turn_id
),

judged_turns as (
    select
        turns.session_id,
        coalesce(max(case when calls.has_edits then turns.turn_number end), max(turns.turn_number)) as turn_number
    from turns
    left join calls on calls.turn_id = turns.turn_id
    group by turns.session_id
),

verdicts as (
    select
        judged_turns.session_id,
        judged_turns.turn_number,
        -- Git only infers, so any other source is named first.
        coalesce(min(case when not passed then nullif(source, 'git') end), min(case when not passed then source end))
            as failed_by,
        min(case when reverted then source end) as reverted_by,
        coalesce(min(case when reworked then nullif(source, 'git') end), min(case when reworked then source end))
            as reworked_by
    from outcomes
    inner join judged_turns on judged_turns.session_id = outcomes.root_session_id
    where not passed or reverted or reworked
    group by judged_turns.session_id, judged_turns.turn_number
),

corrections as (
    select session_id, turn_number - 1 as turn_number, pushback from turns where is_correction
)

select
    turns.session_id, turns.root_session_id, turns.turn_id, turns.started_at, turns.model, sessions.agent,
    turns.agent_version, turns.effort, sessions.project, sessions.user_id, turns.task_type, sessions.run_id,
    sessions.case_id,
    verdicts.failed_by, verdicts.reverted_by, verdicts.reworked_by,
    coalesce(stops.is_interrupted, false) as is_interrupted,
    -- An older record without its text has only `is_correction`.
    coalesce(turns.drew_pushback, corrections.session_id is not null or stops.is_steered, false) as is_corrected,
    verdicts.session_id is not null as has_bad_verdict,
    coalesce(corrections.pushback = 'failure_report', false) as is_reported_broken,
    calls.calls, calls.missing_files, calls.empty_searches, calls.wrong_tools, calls.bad_arguments, calls.ends_failing
from turns
inner join sessions on sessions.session_id = turns.session_id
left join calls on calls.turn_id = turns.turn_id
left join stops on stops.turn_id = turns.turn_id
left join verdicts on verdicts.session_id = turns.session_id and verdicts.turn_number = turns.turn_number
left join corrections on corrections.session_id = turns.session_id and corrections.turn_number = turns.turn_number
