-- title: Edit churn
-- definition: Files with 3 or more rounds of edits in a turn, of all files created or edited.
-- unit: rate
-- worse: higher
-- across_agents: yes
-- headline: yes
-- counts: files
-- limits: A round is a file's edits with no shell call or check between them. Long tasks have more rounds
--   without being worse. Files that a program writes are not seen. In a log without results, a failed edit
--   counts too.
select *, rounds >= $edit_rounds as numerator, 1 as denominator
from file_facts
