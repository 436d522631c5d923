-- One response with its cost, and its model's lowest prices for a token of input, in dollars. `is_of_turn` is false
-- where its cost belongs to no turn.
with rates as (
    select model, min(input) / 1e6 as input_price, min(cache_read) / 1e6 as read_price from prices group by model
)

select
    responses.model_call_id, responses.session_id, responses.turn_id, responses.seq, responses.started_at,
    responses.input_tokens, facts.rebuilt_tokens, costs.cost_usd, costs.cache_rebuild_usd,
    costs.turn_id is not null as is_of_turn, rates.input_price, rates.read_price
from model_calls as responses
left join response_facts as facts on facts.model_call_id = responses.model_call_id
left join usage_costs as costs on costs.model_call_id = responses.model_call_id
left join rates on rates.model = lower(responses.model)
