-- One source and agent version: how much was read, and in how many rows each field is known.
select
    format,
    agent,
    agent_version,
    min(started_at) as first_at,
    bool_and(logs_invalid_calls) as logs_invalid_calls,
    bool_and(omits_results) as omits_results,
    count(*) as sessions,
    coalesce(sum(model_calls), 0) as model_calls,
    coalesce(sum(tool_calls), 0) as tool_calls,
    coalesce(sum(failed_calls), 0) as failed_calls,
    coalesce(sum(unclassified_failures), 0) as unclassified_failures,
    coalesce(sum(unclassified_calls), 0) as unclassified_calls,
    sum(with_model) as with_model,
    sum(with_input_tokens) as with_input_tokens,
    sum(with_cache_read_tokens) as with_cache_read_tokens,
    sum(with_output_tokens) as with_output_tokens,
    sum(with_time) as with_time,
    sum(with_status) as with_status,
    sum(with_arguments) as with_arguments,
    sum(with_result) as with_result
from field_sums
group by format, agent, agent_version
