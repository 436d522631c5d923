-- The sums of `response_spend` by some groups. Each `_basis` is the spend whose logs can show that kind of waste.
select
    $labels
    sum(usd) as usd,
    sum(estimated_usd) as estimated_usd,
    count(*) as responses,
    sum(input_tokens) as input_tokens,
    sum(cache_read_tokens) as cache_read_tokens,
    sum(cache_write_tokens) as cache_write_tokens,
    sum(output_tokens) as output_tokens,
    count(*) - count(usd) as unpriced_responses,
    coalesce(sum(case when usd is null then coalesce(input_tokens + output_tokens, input_tokens, output_tokens) end), 0)
        as unpriced_tokens,
    coalesce(sum(absent_subagents), 0) as absent_subagents,
    sum(cache_rebuild_usd) as cache_rebuild_usd,
    sum(invalid_call_usd) as invalid_call_usd,
    sum(pushback_usd) as pushback_usd,
    sum(unkept_usd) as unkept_usd,
    sum(waste_usd) as waste_usd,
    sum(case when cache_rebuild_usd is not null then usd end) as cache_rebuild_usd_basis,
    sum(case when invalid_call_usd is not null then usd end) as invalid_call_usd_basis,
    sum(case when pushback_usd is not null then usd end) as pushback_usd_basis,
    sum(case when unkept_usd is not null then usd end) as unkept_usd_basis,
    sum(case when waste_usd is not null then usd end) as waste_usd_basis,
    count(warning) as warned_responses
from $responses
