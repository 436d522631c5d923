-- What one root session came to, with its sub-agents. The tokens are those that the log gives, and
-- `are_tokens_whole` is false where it lacks some. Output is null where the log has placeholders for it.
with logged as (
    select sum(input_tokens) as input_tokens, sum(output_tokens) as output_tokens
    from model_calls
    where root_session_id = $root
),

span as (
    select round(1000 * (date_part('epoch', max(ended_at)) - date_part('epoch', min(started_at)))) as duration_ms
    from sessions
    where root_session_id = $root
)

select
    facts.tool_calls,
    logged.input_tokens,
    case when facts.is_output_final then logged.output_tokens end as output_tokens,
    facts.input_tokens is not null and (facts.output_tokens is not null or not facts.is_output_final)
        as are_tokens_whole,
    cast(span.duration_ms as bigint) as duration_ms
from session_facts as facts
cross join logged
cross join span
where facts.session_id = $root
