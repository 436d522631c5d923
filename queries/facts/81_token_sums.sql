-- The responses of one turn that any price list treats alike, with their number and their mean counts. Within such a
-- row the cost is linear in the counts, so it is that many times the cost of the mean response.
with counts as (
    select
        root_session_id, turn_id, model, is_fast, is_total, started_at, input_tokens, cache_read_tokens, output_tokens,
        coalesce(cache_write_tokens, 0) as write_tokens,
        coalesce(cache_write_1h_tokens, 0) as hour_tokens,
        coalesce(estimated_output_tokens, output_tokens) as charged_tokens
    from billed_calls
)

select
    root_session_id,
    turn_id,
    model,
    is_fast,
    is_total,
    min(started_at) as started_at,
    count(*) as responses,
    avg(input_tokens) as input_tokens,
    avg(cache_read_tokens) as cache_read_tokens,
    avg(write_tokens) as cache_write_tokens,
    avg(hour_tokens) as cache_write_1h_tokens,
    avg(output_tokens) as output_tokens,
    avg(charged_tokens) as estimated_output_tokens,
    -- `usage_costs.sql` prices these rows, and reads this column too.
    cast(null as bigint) as missed_tokens
from counts
group by
    root_session_id, turn_id, model, is_fast, is_total,
    -- A price begins with a day in UTC, and may depend on the size of the input.
    cast(started_at as bigint) / 86400000, $input_band,
    -- A response is unpriced only if it used a rate that is not given, or lacks a count.
    cache_read_tokens > 0, write_tokens > hour_tokens, hour_tokens > 0, output_tokens is null, charged_tokens is null,
    -- Cache counts that exceed the input leave none of it uncached.
    input_tokens < coalesce(cache_read_tokens, 0) + greatest(write_tokens, hour_tokens)
