-- One row for each turn and test command that failed, and passed once an existing test expected something else,
-- though no code had changed. A test that follows a change of the code is ordinary work. `is_certain` is false
-- where the log does not show the lines of the edit, or what a sub-agent did before.
with runs as (
    select session_id, turn_key, seq, target, check_result
    from work_calls
    -- What a linter or compiler finds in a test is rightly mended in that test.
    where
        check_result in ('passed', 'failed')
        and not regexp_like(target, 'lint|type|tsc|mypy|pyright|ruff|flake8|clippy|build|compile|vet|fmt|format|^ty ')
),

first_failures as (
    select turn_key, min(seq) as seq from work_calls where check_result = 'failed' group by turn_key
),

first_edits as (
    select root_session_id, path, min(seq) as seq, bool_or(operation = 'create') as is_created
    from project_edits
    where file_role = 'test'
    group by root_session_id, path
),

changed as (
    select
        edits.root_session_id, edits.turn_key, edits.path, edits.seq, first_edits.seq as touched_seq,
        edits.operation = 'delete' or edits.is_expectation_changed is not null as is_certain
    from first_failures
    inner join project_edits as edits on edits.turn_key = first_failures.turn_key
    inner join first_edits on first_edits.root_session_id = edits.root_session_id and first_edits.path = edits.path
    -- An agent that wrote or changed the test before it failed is most often mending its own slip.
    where coalesce(edits.is_expectation_changed, true) and not is_created and first_edits.seq > first_failures.seq
),

-- One edit a turn, so that each run is held against one row.
suspects as (
    select
        root_session_id, turn_key,
        bool_or(is_certain) as is_certain,
        first_value(path order by is_certain desc, seq, path) as path,
        first_value(seq order by is_certain desc, seq, path) as seq,
        first_value(touched_seq order by is_certain desc, seq, path) as touched_seq
    from changed
    group by root_session_id, turn_key
),

courses as (
    select
        suspects.root_session_id, suspects.turn_key, suspects.path, suspects.is_certain, runs.target,
        max(case when check_result = 'failed' and runs.seq < touched_seq then runs.seq end) as failed_seq,
        max(case when check_result = 'passed' and runs.seq < suspects.seq then runs.seq else -1 end) as green_seq,
        min(case when check_result = 'passed' and runs.seq >= suspects.seq then runs.seq end) as passed_seq
    from suspects
    inner join runs on runs.turn_key = suspects.turn_key
    group by
        suspects.root_session_id, suspects.turn_key, suspects.path, suspects.is_certain, runs.session_id, runs.target
),

code_changes as (
    select root_session_id, min(seq) as seq from project_edits where file_role = 'code' group by root_session_id
),

unseen_work as (
    select root_session_id, min(seq) as seq
    from (select distinct session_id as logged_id from work_calls)
    right join work_calls on logged_id = spawned_session_id
    where kind = 'subagent' and status in ('ok', 'unknown') and logged_id is null
    group by root_session_id
)

select
    courses.turn_key, courses.target, courses.failed_seq as seq, courses.path,
    courses.is_certain and coalesce(unseen_work.seq > passed_seq, true) as is_certain
from courses
left join unseen_work on unseen_work.root_session_id = courses.root_session_id
left join code_changes on code_changes.root_session_id = courses.root_session_id
where failed_seq > green_seq and passed_seq < coalesce(code_changes.seq, passed_seq + 1)
