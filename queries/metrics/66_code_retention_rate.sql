-- title: Code retention rate
-- definition: Lines that the main branch still had 30 days after they reached it, of the agent's lines that
--   reached it.
-- unit: rate
-- worse: lower
-- across_agents: yes
-- counts: lines
-- limits: It has a value only after `outcomes git`. A turn is left out until the clone has all 30 days of its
--   lines. Any change to a line loses it, whether it mends a fault or adds a feature.
select
    turn_facts.*,
    turn_kept.lines_retained as numerator,
    turn_kept.lines_landed as denominator
from turn_facts
inner join turn_kept on turn_kept.turn_id = turn_facts.turn_id
where turn_kept.lines_landed > 0
