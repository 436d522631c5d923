-- One session: how many responses and calls it has, and in how many each field is known.
with responses as (
    select
        session_id,
        count(*) as model_calls,
        count(model) as model,
        count(input_tokens) as input_tokens,
        count(cache_read_tokens) as cache_read_tokens,
        count(case when is_output_final then output_tokens end) as output_tokens,
        count(started_at) as started_at
    from model_calls
    where not coalesce(is_total, false)
    group by session_id
),

calls as (
    select
        session_id,
        count(*) as tool_calls,
        count(case when status <> 'unknown' then 1 end) as status,
        count(arguments_hash) as arguments,
        count(result_hash) as result,
        count(error_class) as failed_calls,
        count(case when error_class = 'other' then 1 end) as unclassified_failures,
        count(case when kind = 'other' then 1 end) as unclassified_calls
    from tool_calls
    group by session_id
)

select
    sessions.root_session_id,
    sessions.format,
    sessions.agent,
    sessions.agent_version,
    sessions.started_at,
    sessions.logs_invalid_calls,
    sessions.omits_results,
    responses.model_calls,
    calls.tool_calls,
    calls.failed_calls,
    calls.unclassified_failures,
    calls.unclassified_calls,
    responses.model as with_model,
    responses.input_tokens as with_input_tokens,
    responses.cache_read_tokens as with_cache_read_tokens,
    responses.output_tokens as with_output_tokens,
    responses.started_at as with_time,
    calls.status as with_status,
    calls.arguments as with_arguments,
    calls.result as with_result
from sessions
left join responses on responses.session_id = sessions.session_id
left join calls on calls.session_id = sessions.session_id
