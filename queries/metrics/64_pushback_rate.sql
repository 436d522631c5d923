-- title: Pushback rate
-- definition: Turns whose work the person corrected, reported as broken or rejected, of all turns.
-- unit: rate
-- worse: higher
-- across_agents: no
-- headline: yes
-- counts: turns
-- limits: The next prompt counts, and so do a prompt typed mid-turn and a reason given with a refusal, which
--   not every agent allows. A classifier reads the prompts, in English and Chinese, and misreads some. People
--   differ in how they object, so compare the same people. A session's last turn counts, though the person may
--   have given up or not yet answered. Benchmark trials are not counted, and logs without prompt text
--   or without results are left out.
select *, case when not omits_results then drew_pushback end as numerator, 1 as denominator
from turn_facts
where not is_trial
