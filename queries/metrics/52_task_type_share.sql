-- title: Task type share
-- definition: Turns of a task type, of all turns; group or filter by `task_type`.
-- unit: rate
-- across_agents: yes
-- counts: turns
-- splits: task_type
-- limits: A classifier reads the type from the prompt, not from what the agent did. Turns whose log
--   has no prompt text are left out.
select *, case when has_prompt_text then 1 end as numerator, 1 as denominator from turn_facts
