-- The rows of `usage_facts` at their prices, with the columns of `response_costs`. `input_usd` and `output_usd` are
-- the two parts of the cost, and `cache_rebuild_usd` is what the missed tokens cost beyond reading them from the cache.
with tokens as (
    select
        *,
        case when is_fast and model not like '%-fast' then model || '-fast' else model end as priced_as,
        -- No request of a total need have been large.
        case when is_total then input_tokens * 0 else input_tokens end as request_tokens,
        coalesce(cache_read_tokens, 0) as read_tokens,
        coalesce(cache_write_1h_tokens, 0) as hour_tokens,
        greatest(coalesce(cache_write_tokens, 0) - coalesce(cache_write_1h_tokens, 0), 0) as written_tokens
    from usage_facts
),

-- These sums are in millionths of a dollar. Input is fresh if it was not read from the cache.
priced as (
    select
        tokens.*,
        prices.model is not null as is_listed,
        input_tokens > prices.max_input_tokens as may_be_large,
        prices.cache_read as read_price,
        greatest(input_tokens - read_tokens, written_tokens + hour_tokens) as fresh_tokens,
        greatest(input_tokens - read_tokens - written_tokens - hour_tokens, 0) * prices.input
            + case when written_tokens > 0 then written_tokens * prices.cache_write else 0 end
            + case when hour_tokens > 0 then hour_tokens * prices.cache_write_1h else 0 end as fresh_sum,
        case when read_tokens > 0 then read_tokens * prices.cache_read else 0 end as read_sum,
        coalesce(estimated_output_tokens, output_tokens) * prices.output as output_sum,
        coalesce(estimated_output_tokens - output_tokens, 0) * prices.output as added_sum
    from tokens
    left join prices
        on prices.model = lower(tokens.priced_as)
        and (prices.starts_at is null or tokens.started_at >= prices.starts_at)
        and (prices.ends_at is null or tokens.started_at < prices.ends_at)
        and tokens.request_tokens >= prices.min_input_tokens
        and (prices.max_input_tokens is null or tokens.request_tokens <= prices.max_input_tokens)
)

select
    * except (
        priced_as, request_tokens, may_be_large, read_tokens, hour_tokens, written_tokens, is_listed, read_price, fresh_tokens,
        fresh_sum, read_sum, output_sum, added_sum
    ),
    case when cost_usd is not null then added_sum / 1e6 end as estimated_usd,
    case when cost_usd is not null then (fresh_sum + read_sum) / 1e6 end as input_usd,
    case when cost_usd is not null then output_sum / 1e6 end as output_usd,
    -- No log says which of the fresh tokens were missed, so they are taken at the mean price of all.
    case
        when cost_usd is null then null
        when missed_tokens = 0 then 0.0
        when read_price is not null then missed_tokens * greatest(fresh_sum / fresh_tokens - read_price, 0) / 1e6
    end as cache_rebuild_usd,
    case
        when input_tokens + output_tokens is null then null
        when model is null then 'A response names no model, so it is unpriced'
        when not is_listed and started_at is null
            then priced_as || ' is unpriced, or its price depends on a time that the log lacks'
        when not is_listed then priced_as || ' is unpriced; `[prices]` in the settings can give it a price'
        when cost_usd is null then priced_as || ' is unpriced where it used a cache rate that `[prices]` does not give'
        when cache_read_tokens is null then 'Input without a cache count is priced as uncached, which may be too high'
        when may_be_large then 'A total is priced as if none of its requests was large, which may be too low'
    end as warning
from (select *, (fresh_sum + read_sum + output_sum) / 1e6 as cost_usd from priced)
