-- One model response with `cost_usd`, which is null unless each kind of token in it has a price;
-- `estimated_usd`, the part of it that an estimate adds to a placeholder output count; and `warning`,
-- which says why the cost is missing or off.
select model_call_id, session_id, root_session_id, turn_id, started_at, model, cost_usd, estimated_usd, warning
from usage_costs
