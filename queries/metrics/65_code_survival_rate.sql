-- title: Code survival rate
-- definition: Lines that reached the main branch, of the new lines that the agent's turns left in a
--   repository's files.
-- unit: rate
-- worse: lower
-- across_agents: yes
-- counts: lines
-- limits: It has a value only after `outcomes git`. Work that may yet land is left out, so the last two weeks
--   look better than they will; the scan and `compare` do without them. Lines with fewer than four letters or
--   digits, drafts that the same turn replaced and what a script wrote do not count. A line that a formatter
--   split or joined counts as lost.
select
    turn_facts.*,
    turn_kept.lines_landed as numerator,
    turn_kept.lines_written as denominator,
    turn_kept.is_recent
from turn_facts
inner join turn_kept on turn_kept.turn_id = turn_facts.turn_id
where turn_kept.lines_written > 0
