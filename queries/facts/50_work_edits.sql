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
steps as (
    select
        call_id, session_id, turn_key, seq,
        case when is_command then seq end as command_seq,
        case when is_command and (check_result = 'failed' or error_class = 'nonzero_exit') then seq end as failure_seq,
        case when is_command and check_result = 'passed' then seq end as pass_seq
    from (select distinct call_id as editing_id from file_edits)
    right join (
        select *, (kind = 'shell' or check_result is not null) and status not in ('denied', 'cancelled') as is_command
        from work_calls
    ) on call_id = editing_id
    where is_command or editing_id is not null
),

-- A join of each edit to the commands before it would grow with the square of a turn's length.
rounds as (
    select
        call_id,
        max(command_seq) over earlier as command_seq,
        max(failure_seq) over earlier as failure_seq,
        coalesce(max(pass_seq) over earlier, -1) as pass_seq
    from steps
    window earlier as (partition by session_id, turn_key order by seq rows between unbounded preceding and 1 preceding)
)

select
    edits.*,
    responses.response,
    coalesce(rounds.command_seq, -1) as round,
    case when rounds.failure_seq > rounds.pass_seq then rounds.failure_seq end as failure_seq
from edits
inner join responses on responses.session_id = edits.session_id and responses.response_number = edits.response_number
left join rounds on rounds.call_id = edits.call_id
