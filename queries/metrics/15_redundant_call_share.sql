-- title: Redundant-call share
-- definition: Reads, searches and lists of what the turn had already been shown, and commands run again for
--   another slice of their output, of the calls that ended ok or failed.
-- unit: rate
-- worse: higher
-- across_agents: yes
-- counts: calls
-- limits: It is a lower bound: a read inside a compound command is not seen, nor lines that an edit wrote,
--   nor what an earlier turn showed.
select
    *,
    case
        when logs_invalid_calls and logs_results and status <> 'unknown'
            then coalesce(invalid_reason = 'redundant', false)
    end as numerator,
    1 as denominator
from call_facts
where status in ('ok', 'failed', 'unknown')
