-- title: Tool calls per turn
-- definition: The calls of a turn, its sub-agents' included. For a sub-agent without a log, its own count is taken.
-- unit: count
-- worse: higher
-- across_agents: no
-- counts: turns
-- limits: Larger tasks take more calls. One agent packs several commands or changes into a call where
--   another makes one call each.
select *, tool_calls as value
from turn_facts
