-- title: Malformed-call share
-- definition: Calls with bad arguments or to a tool that does not exist, searches that a slip left empty, and
--   reads past a file's end or again too large, of the calls that ended ok or failed.
-- unit: rate
-- worse: higher
-- across_agents: yes
-- counts: calls
-- splits: error_class
-- limits: Of the wrong arguments that a tool accepts, only a few sorts are seen. They have no `error_class`.
select
    *,
    case
        when logs_invalid_calls and status <> 'unknown' then coalesce(invalid_reason = 'malformed', false)
    end as numerator,
    1 as denominator
from call_facts
where status in ('ok', 'failed', 'unknown')
