-- One model response with `cost_usd`, which is null unless each kind of token in it has a price;
-- `estimated_usd`, the part of it that an estimate adds to a placeholder output count; and `warning`,
-- which says why the cost is missing or off.
with tokens as (
    select
        *,
        case when is_fast and model not like '%-fast' then model || '-fast' else model end as priced_as,
        coalesce(cache_read_tokens, 0) as read_tokens,
        coalesce(cache_write_1h_tokens, 0) as hour_tokens,
        greatest(coalesce(cache_write_tokens, 0) - coalesce(cache_write_1h_tokens, 0), 0) as written_tokens
    from model_calls
),

priced as (
    select
        tokens.*,
        prices.model is not null as is_listed,
        (
            greatest(input_tokens - read_tokens - written_tokens - hour_tokens, 0) * prices.input
            + case when read_tokens > 0 then read_tokens * prices.cache_read else 0 end
            + case when written_tokens > 0 then written_tokens * prices.cache_write else 0 end
            + case when hour_tokens > 0 then hour_tokens * prices.cache_write_1h else 0 end
            + coalesce(estimated_output_tokens, output_tokens) * prices.output
        ) / 1e6 as cost_usd,
        coalesce(estimated_output_tokens - output_tokens, 0) * prices.output / 1e6 as added_usd
    from tokens
    left join prices
        on prices.model = lower(tokens.priced_as)
        and (prices.starts_at is null or tokens.started_at >= prices.starts_at)
        and (prices.ends_at is null or tokens.started_at < prices.ends_at)
        and tokens.input_tokens >= prices.min_input_tokens
        and (prices.max_input_tokens is null or tokens.input_tokens <= prices.max_input_tokens)
)

select
    model_call_id, session_id, root_session_id, turn_id, started_at, model, cost_usd,
    case when cost_usd is not null then added_usd end as estimated_usd,
    case
        when input_tokens + output_tokens is null then null
        when model is null then 'A response names no model, so it is unpriced'
        when not is_listed and started_at is null
            then priced_as || ' is unpriced, or its price depends on a time that the log lacks'
        when not is_listed then priced_as || ' is unpriced; `[prices]` in the settings can give it a price'
        when cost_usd is null then priced_as || ' is unpriced where it used a cache rate that `[prices]` does not give'
        when cache_read_tokens is null then 'Input without a cache count is priced as uncached, which may be too high'
    end as warning
from priced
