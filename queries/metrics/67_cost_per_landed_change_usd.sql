-- title: Cost per landed change
-- definition: What the sessions cost whose work landed, was abandoned or was rejected, for each session whose
--   work landed.
-- unit: usd
-- worse: higher
-- across_agents: yes
-- counts: sessions
-- limits: A change is one session's work, whatever its size. Only sessions with an outcome from a review sheet
--   or git count, so one that only planned or asked does not. Work that may yet land is left out, so the last
--   two weeks look cheaper than they will. So is a session whose cost is unknown. Prices are list prices.
select
    session_outcomes.*,
    case when session_outcomes.passed is not null then session_costs.cost_usd end as numerator,
    case when not session_outcomes.passed then 0 else 1 end as denominator,
    session_costs.warnings
from session_outcomes
left join session_costs on session_costs.root_session_id = session_outcomes.session_id
