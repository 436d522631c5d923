-- title: Turn duration
-- definition: The agent's working time: from a prompt to the turn's last response, result or interrupt,
--   less waits for a person and the time that it was idle.
-- unit: ms
-- worse: higher
-- across_agents: yes
-- counts: turns
-- limits: A wait that the log does not show stays in; see `approval_wait_ms`. Logs
--   without a time for each record are left out.
select *, duration_ms as value from turn_facts
