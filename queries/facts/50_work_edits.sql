-- One row for each file that a call created or edited, with the round that it belongs to, and as
-- `failure_seq` the failed command before it, unless a check has passed since.
with edits as (
    select
        file_edits.path, file_edits.operation, file_edits.lines_removed, file_edits.own_lines_removed,
        file_edits.passage_rewrites, calls.call_id, calls.session_id, calls.turn_key, calls.seq, calls.response_number
    from file_edits
    inner join work_calls as calls on calls.call_id = file_edits.call_id
    where file_edits.operation <> 'delete'
),

-- A response goes by its first edit, since numbers are counted far faster than text.
responses as (
    select session_id, response_number, min(seq) as response from edits group by session_id, response_number
),

-- `sed -i … && pytest` is an edit, but ends a round as `pytest` would.
commands as (
    select
        session_id, turn_key, seq, check_result,
        check_result = 'failed' or error_class = 'nonzero_exit' as has_failed
    from work_calls
    where (kind = 'shell' or check_result is not null) and status not in ('denied', 'cancelled')
),

rounds as (
    select
        edits.call_id,
        max(commands.seq) as command_seq,
        max(case when commands.has_failed then commands.seq end) as failure_seq,
        max(case when commands.check_result = 'passed' then commands.seq else -1 end) as pass_seq
    from edits
    inner join commands
        on commands.session_id = edits.session_id and commands.turn_key = edits.turn_key and commands.seq < edits.seq
    group by edits.call_id
)

select
    edits.*,
    responses.response,
    coalesce(rounds.command_seq, -1) as round,
    case when rounds.failure_seq > rounds.pass_seq then rounds.failure_seq end as failure_seq
from edits
inner join responses on responses.session_id = edits.session_id and responses.response_number = edits.response_number
left join rounds on rounds.call_id = edits.call_id
