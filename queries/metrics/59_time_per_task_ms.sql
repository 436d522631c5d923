-- title: Time per task
-- definition: The agent's working time in a session and in the sessions that carried out its plan.
-- unit: ms
-- across_agents: yes
-- counts: tasks
-- limits: A session that goes on to other work is still one task. A wait that the log does not show stays in.
select *, duration_ms as value from tasks
