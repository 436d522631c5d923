-- One call of a main session or sub-agent, with the columns of `tool_calls` that metrics need, and:
-- `retry_call_id`, the call that retried this failure; `is_retry`; `chain_status`, how a chain of
-- retries ended, on its last failure that was retried; `invalid_reason`, the sort of its `waste`: `malformed`,
-- `wrong_path`, `redundant` or `undone`; `is_retried_blindly`, whether the next call repeated this failure; and
-- `logs_arguments` and `logs_results`, whether any call of the session shows them.
with sources as (
    select session_id, count(arguments_hash) > 0 as logs_arguments, count(result_hash) > 0 as logs_results
    from work_calls
    group by session_id
),

-- The few calls of which there is more to say.
marks as (
    select
        coalesce(retries.call_id, retried.retry_call_id) as call_id,
        retries.retry_call_id,
        retries.is_blind,
        ended.chain_status,
        retried.retry_call_id is not null as is_retry
    from retries
    left join chains as ended on ended.last_failure_id = retries.call_id
    full join chains as retried on retried.retry_call_id = retries.call_id
)

select
    calls.call_id,
    calls.session_id,
    calls.root_session_id,
    calls.turn_id,
    calls.seq,
    calls.started_at,
    calls.model,
    calls.agent,
    calls.agent_version,
    calls.effort,
    calls.project,
    calls.user_id,
    calls.task_type,
    calls.run_id,
    calls.tool,
    calls.kind,
    calls.status,
    calls.error_class,
    calls.check_result,
    calls.duration_ms,
    calls.commands,
    calls.is_empty_result,
    calls.logs_invalid_calls,
    calls.omits_result,
    sources.logs_arguments,
    sources.logs_results,
    marks.retry_call_id,
    coalesce(marks.is_retry, false) as is_retry,
    marks.chain_status,
    coalesce(marks.is_blind, false) as is_retried_blindly,
    calls.waste,
    case
        when calls.waste in ('bad_call', 'broken_search', 'past_end', 'too_large_again') then 'malformed'
        when calls.waste in ('missing_path', 'wrong_text', 'unread_edit') then 'wrong_path'
        when calls.waste in ('reread', 'answered_search', 'rerun') then 'redundant'
        when calls.waste = 'undone' then 'undone'
    end as invalid_reason
from marks
right join (sources inner join work_calls as calls on calls.session_id = sources.session_id)
    on calls.call_id = marks.call_id
