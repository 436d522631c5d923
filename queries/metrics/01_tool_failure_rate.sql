-- title: Tool failure rate
-- definition: Failed calls, of the calls that ended ok or failed.
-- unit: rate
-- worse: higher
-- across_agents: yes
-- headline: yes
-- counts: calls
-- splits: error_class
-- limits: A check that ran is ok whatever it found. Refused and cancelled calls are on neither side.
--   A failure that a pipe hides from the exit code is seen only where the output begins with a known error.
select
    *,
    case when logs_invalid_calls and status <> 'unknown' then status = 'failed' end as numerator,
    1 as denominator
from call_facts
where status in ('ok', 'failed', 'unknown')
