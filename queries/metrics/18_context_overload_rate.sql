-- title: Context-overload rate
-- definition: Turns that read over $overload_lines lines before their first edit, of the turns with edits.
-- unit: rate
-- worse: higher
-- across_agents: no
-- counts: turns with edits
-- limits: Only reads by the session that makes the edit count: not a sub-agent's, nor search results,
--   compound commands or earlier turns. Logs without results are left out.
select *, case when not omits_results then lines_before_edit > $overload_lines end as numerator, 1 as denominator
from trajectory_facts
where changed_files > 0
