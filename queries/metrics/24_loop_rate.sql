-- title: Loop rate
-- definition: Turns in which one call came $loop_repeats or more times with the same arguments and result
--   with no progress in between, of the turns with calls.
-- unit: rate
-- worse: higher
-- across_agents: yes
-- counts: turns
-- limits: A loop whose arguments or output vary, if only by a time, is not seen. An edit, a sub-agent or
--   a wait ends a loop. So does any new call, but a loop of failures only a command or MCP call that works.
select
    *,
    case when logs_invalid_calls and logs_contents then loop_repeats is not null end as numerator,
    1 as denominator
from trajectory_facts
