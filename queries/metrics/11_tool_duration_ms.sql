-- title: Tool duration
-- definition: The time that a call ran, without waits for a person, of the calls that ended ok or failed.
-- unit: ms
-- worse: higher
-- across_agents: no
-- counts: calls
-- limits: Questions to a person are left out, and so are calls whose wait hides how long they ran. A wait that
--   the log does not show stays in. A sub-agent's call lasts as long as the sub-agent, so group by `kind` or `tool`.
select *, duration_ms as value
from call_facts
where status in ('ok', 'failed')
