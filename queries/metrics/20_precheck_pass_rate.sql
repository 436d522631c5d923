-- title: Precheck pass rate
-- definition: Turns whose first check after an edit of code or tests passed, of the turns that ran a
--   check after such an edit.
-- unit: rate
-- worse: lower
-- across_agents: yes
-- counts: turns
-- limits: The production bar is 70%. A lint counts as much as a test suite. A test that is written to fail
--   first counts as a failure, as does a check that failed before the edit too.
select *, nullif(first_check, 'unknown') = 'passed' as numerator, 1 as denominator
from trajectory_facts
where first_check is not null
