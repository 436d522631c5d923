-- title: Unverified-finish rate
-- definition: Turns with no check after their last edit of code or tests, of the turns with such edits
--   that were not interrupted.
-- unit: rate
-- worse: higher
-- across_agents: yes
-- counts: turns with edits of code
-- limits: A check is a test, build or lint that the rules know; add a project's own to `checks` under
--   `[rules]`. Files that no check would cover, such as Markdown, licences and `.gitignore`, do not count. A
--   turn that is still running does. Logs without results are left out.
select *, case when not omits_results then last_check is null end as numerator, 1 as denominator
from trajectory_facts
where has_code_changes and not is_interrupted
