-- title: Repeated-edit rate
-- definition: Files created in a turn and edited in 3 or more later responses of that turn, of all files
--   created.
-- unit: rate
-- worse: higher
-- across_agents: no
-- headline: yes
-- counts: files
-- limits: Codex packs several changes into one edit and Claude Code one, so compare models within an
--   agent. Files that a program writes are not seen. It counts edits whatever their reason; the anomaly
--   `repeated_edits` lists only the files in which the agent kept redoing its own work. In a log without
--   results, a failed edit counts too.
select *, later_responses >= $repeated_edits as numerator, 1 as denominator
from file_facts
where is_created
