-- title: Change regression rate
-- definition: Sessions whose work was reverted later, of the sessions whose work landed.
-- unit: rate
-- worse: higher
-- across_agents: yes
-- counts: sessions
-- limits: Only sessions with an outcome from a review sheet or git count; benchmark verdicts and a judge's
--   opinions do not. A fault that was mended without a revert is not seen, and recent work has had less
--   time to be reverted, so the scan and `compare` leave out git's verdict on it.
select *, reverted as numerator, 1 as denominator
from session_outcomes
where reverted or passed is not false
