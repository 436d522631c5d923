-- One row for each failed call that was retried.
with calls as (
    select
        call_id, session_id, turn_key, call_number, response_number, tool, arguments_hash, target, status, error_class,
        next_try_number,
        -- Whether a write creates or edits is known only once it succeeds.
        case kind when 'write' then 'edit' else kind end as kind
    from work_calls
),

places as (
    select calls.*, steps.value as distance, calls.call_number + steps.value as later_number
    from calls
    cross join generate_series(1, greatest($retry_window, $loose_retry_window)) as steps
    where calls.status = 'failed'
)

select
    failed.call_id,
    failed.call_number,
    first_value(later.call_id order by failed.distance) as retry_call_id,
    first_value(later.status order by failed.distance) as retry_status,
    bool_or(failed.distance = 1 and later.tool = failed.tool and later.arguments_hash = failed.arguments_hash) as is_blind
from places as failed
inner join calls as later
    on later.session_id = failed.session_id
    and later.call_number = failed.later_number
    and later.turn_key = failed.turn_key
where
    later.response_number > failed.response_number
    and (
        (failed.distance <= $retry_window and failed.later_number = failed.next_try_number)
        -- Where the arguments do not show what the call was after, the same tool soon after is enough.
        or (
            later.response_number - failed.response_number <= $loose_retry_window
            and case
                when failed.kind = 'shell'
                    then later.tool = failed.tool and failed.target = failed.tool and failed.error_class = 'bad_arguments'
                when failed.kind in ('read', 'search', 'list', 'edit')
                    then later.kind = failed.kind and failed.error_class = 'bad_arguments'
                else later.tool = failed.tool
            end
        )
    )
group by failed.call_id, failed.call_number
