-- title: Wrong-path share
-- definition: Calls on a file that is absent or unread, or on text that the file lacks, of the calls that
--   ended ok or failed.
-- unit: rate
-- worse: higher
-- across_agents: yes
-- counts: calls
-- splits: error_class
-- limits: Only some agents refuse to edit an unread file: filter by `error_class!=not_read` to compare
--   agents. A probe for a file that may not exist counts too, unless it is the agent's memory or instructions.
select
    *,
    case
        when logs_invalid_calls and status <> 'unknown' then coalesce(invalid_reason = 'wrong_path', false)
    end as numerator,
    1 as denominator
from call_facts
where status in ('ok', 'failed', 'unknown')
