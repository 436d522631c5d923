-- title: Many-new-files rate
-- definition: Turns that left more than $new_files new files, of the turns with edits.
-- unit: rate
-- across_agents: yes
-- counts: turns with edits
-- limits: It describes the size of the work, and is no fault: most often the task called for the files.
--   Files that a program writes or removes are not seen.
select *, new_files > $new_files as numerator, 1 as denominator
from trajectory_facts
where changed_files > 0
