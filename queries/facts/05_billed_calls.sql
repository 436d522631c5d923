-- The rows of `model_calls` as they are priced. A response whose counts are all in a total is left out. One that
-- states some of them is a further part of that total, and so belongs to a turn only if the total does.
select
    responses.* replace (
        case when is_in_total and summed.summed_turn_id is null then null else turn_id end as turn_id,
        case when is_in_total then coalesce(input_tokens, 0) else input_tokens end as input_tokens,
        case when is_in_total and input_tokens is null then 0 else cache_read_tokens end as cache_read_tokens,
        case when is_in_total then coalesce(output_tokens, 0) else output_tokens end as output_tokens,
        coalesce(is_total or is_in_total, false) as is_total
    )
from (select distinct turn_id as summed_turn_id from model_calls where is_total) as summed
right join model_calls as responses on responses.turn_id = summed.summed_turn_id
where not coalesce(is_in_total, false) or coalesce(input_tokens, output_tokens) is not null
