-- title: Invalid-call share
-- definition: Calls that the model could have spared (malformed, on a wrong path, redundant, or an edit that it
--   took back), of the calls that ended ok or failed.
-- unit: rate
-- worse: higher
-- across_agents: yes
-- headline: yes
-- counts: calls
-- splits: error_class, invalid_reason
-- limits: It is a lower bound: rules cannot see a plausible step that led nowhere, nor a redundant call
--   in a log without results. Group by `invalid_reason` to see the four reasons apart.
select
    *,
    case when logs_invalid_calls and status <> 'unknown' then invalid_reason is not null end as numerator,
    1 as denominator
from call_facts
where status in ('ok', 'failed', 'unknown')
