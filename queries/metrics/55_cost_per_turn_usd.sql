-- title: Cost per turn
-- definition: What the tokens of a turn and its sub-agents cost, whichever models answered in it, at the
--   list prices of their day.
-- unit: usd
-- worse: higher
-- across_agents: yes
-- counts: turns
-- limits: It is no bill: subscriptions, discounts, hosted tools and requests that the log omits are not seen.
--   A turn is left out if its own model is unpriced or a sub-agent left no log; an unpriced helper model
--   is left out of the turn. Output is estimated where its count is a placeholder, and missing cache counts
--   make the cost too high. A warning says when.
select turn_facts.*, turn_costs.cost_usd as value, turn_costs.estimated_usd as estimated, turn_costs.warnings
from turn_facts
left join turn_costs on turn_costs.turn_id = turn_facts.turn_id
