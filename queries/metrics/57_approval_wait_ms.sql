-- title: Approval wait per turn
-- definition: The time in which a turn stood still until a person approved a call or a plan, or answered a question.
-- unit: ms
-- across_agents: no
-- counts: turns
-- limits: It describes people and permission settings, not the model, and one lunch break moves the mean, so
--   read the median too. A command's wait shows only where the log has its running time: in Codex, and
--   mostly in Claude Code. A hook that takes over 3 seconds looks like a wait, unless approvals are off.
--   Benchmark trials and agents that are not known to ask are left out.
select *, approval_wait_ms as value from turn_facts
