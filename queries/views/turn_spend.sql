-- One turn with its sub-agents, and the sums of its rows in `response_spend`. `usd` is of the responses that have
-- a price; `turn_costs` says what that lacks.
with sums as (
    select
        root_session_id,
        turn_id,
        sum(usd) as usd,
        sum(estimated_usd) as estimated_usd,
        sum(cache_rebuild_usd) as cache_rebuild_usd,
        sum(invalid_call_usd) as invalid_call_usd,
        sum(pushback_usd) as pushback_usd,
        sum(unkept_usd) as unkept_usd,
        sum(waste_usd) as waste_usd
    from response_spend
    group by root_session_id, turn_id
)

select
    turns.turn_id, turns.root_session_id,
    usd, estimated_usd, cache_rebuild_usd, invalid_call_usd, pushback_usd, unkept_usd, waste_usd
from turns
left join sums on sums.root_session_id = turns.root_session_id and sums.turn_id = turns.turn_id
