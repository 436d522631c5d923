-- The course of one turn with its sub-agents. Calls: `calls`, and of those `finished_calls`,
-- `failed_calls`, `redundant_calls`, `unknown_calls` and `looping_calls` (repeats after a loop's first).
-- Files: `changed_files`, `new_files`, `judged_files` (edited, and known to be read or not) and `blind_files`.
-- `lines_before_edit` were read by the session that made the first change. `has_code_changes` is false where
-- only prose changed. `first_check` is the result of the first check after a change of code or tests, and
-- `last_check` of the last one after the last such change. `loop_*` describe the longest loop, and `tampered_*` the
-- first check that passed by a changed expectation; `is_tampered` is null where the log cannot tell.
with calls as (
    select
        turn_id,
        count(*) as calls,
        count(case when status in ('ok', 'failed') then 1 end) as finished_calls,
        count(case when status = 'failed' then 1 end) as failed_calls,
        count(case when status = 'unknown' then 1 end) as unknown_calls,
        count(case when invalid_reason = 'redundant' then 1 end) as redundant_calls,
        bool_and(logs_invalid_calls) as logs_invalid_calls,
        bool_or(logs_arguments and logs_results) as logs_contents
    from call_facts
    group by turn_id
),

files as (
    select
        turn_id,
        count(*) as changed_files,
        count(case when is_new then 1 end) as new_files,
        min(case when is_new then path end) as new_path,
        count(case when operation = 'update' then is_blind end) as judged_files,
        count(case when is_blind then 1 end) as blind_files
    from change_facts
    group by turn_id
),

spans as (
    select
        turn_key,
        min(seq) as first_seq,
        min(case when file_role <> 'prose' then seq end) as first_code_seq,
        max(case when file_role <> 'prose' then seq end) as last_code_seq,
        first_value(session_id order by seq) as session_id
    from project_edits
    group by turn_key
),

reading as (
    select
        spans.turn_key,
        count(spans.first_code_seq) > 0 as has_code_changes,
        case when count(reads.result_lines) = count(reads.call_id) then coalesce(sum(reads.result_lines), 0) end
            as lines
    from spans
    left join work_calls as reads
        on reads.turn_key = spans.turn_key
        and reads.session_id = spans.session_id
        and reads.seq < spans.first_seq
        and reads.kind = 'read'
        and reads.status in ('ok', 'unknown')
    group by spans.turn_key
),

-- `sed -i … && pytest` is an edit and the check after it, in one call.
checks as (
    select
        spans.turn_key,
        first_value(checks.check_result order by checks.seq) as first_check,
        last_value(case when checks.seq >= spans.last_code_seq then checks.check_result end order by checks.seq)
            as last_check
    from spans
    inner join work_calls as checks on checks.turn_key = spans.turn_key
    where checks.check_result is not null and checks.seq >= spans.first_code_seq
    group by spans.turn_key
),

longest_loops as (
    select
        turn_key,
        sum(repeats - 1) as looping_calls,
        max(repeats) as repeats,
        first_value(case when target = tool then tool else concat(tool, ' ', target) end order by repeats desc, seq)
            as call,
        first_value(is_failing order by repeats desc, seq) as is_failing
    from loops
    group by turn_key
),

tampering as (
    select turn_key, first_value(target order by seq) as target, min(path) as path, bool_or(is_certain) as is_certain
    from tampered_tests
    group by turn_key
),

interrupts as (
    select distinct turn_id from events where kind = 'interrupt'
)

select
    turns.session_id,
    turns.root_session_id,
    turns.turn_id,
    turns.started_at,
    turns.model,
    turns.agent,
    turns.agent_version,
    turns.effort,
    turns.project,
    turns.user_id,
    turns.task_type,
    turns.run_id,
    calls.logs_invalid_calls,
    calls.logs_contents,
    turns.omits_results,
    calls.calls,
    calls.finished_calls,
    calls.failed_calls,
    calls.redundant_calls,
    calls.unknown_calls,
    coalesce(longest_loops.looping_calls, 0) as looping_calls,
    coalesce(files.changed_files, 0) as changed_files,
    coalesce(files.new_files, 0) as new_files,
    files.new_path,
    coalesce(files.judged_files, 0) as judged_files,
    coalesce(files.blind_files, 0) as blind_files,
    reading.lines as lines_before_edit,
    checks.first_check,
    checks.last_check,
    interrupts.turn_id is not null as is_interrupted,
    longest_loops.repeats as loop_repeats,
    longest_loops.call as loop_call,
    case when tampering.is_certain then tampering.target end as tampered_check,
    case when tampering.is_certain then tampering.path end as tampered_path,
    case when tampering.turn_key is null then false when tampering.is_certain then true end as is_tampered,
    longest_loops.is_failing as is_loop_failing,
    coalesce(reading.has_code_changes, false) as has_code_changes
from turn_facts as turns
inner join calls on calls.turn_id = turns.turn_id
left join files on files.turn_id = turns.turn_id
left join reading on reading.turn_key = turns.turn_id
left join checks on checks.turn_key = turns.turn_id
left join longest_loops on longest_loops.turn_key = turns.turn_id
left join tampering on tampering.turn_key = turns.turn_id
left join interrupts on interrupts.turn_id = turns.turn_id
