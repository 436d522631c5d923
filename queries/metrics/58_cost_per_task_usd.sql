-- title: Cost per task
-- definition: What a session cost at list prices, with its sub-agents and the sessions that carried out its plan.
-- unit: usd
-- across_agents: yes
-- counts: tasks
-- limits: A session that goes on to other work is still one task. Planning counts for the model that carried the
--   plan out, and a task has no model unless one did four fifths of that. A task is left out as a turn is from
--   `cost_per_turn_usd`.
select *, cost_usd as numerator, 1 as denominator, estimated_usd as estimated from tasks
