-- title: Tokens per turn
-- definition: The input and output tokens of a turn and its sub-agents, cached input included.
-- unit: tokens
-- worse: higher
-- across_agents: yes
-- counts: turns
-- limits: It grows with the size of the task; `ratios` compares like work. Models count tokens differently.
--   Placeholder output counts are taken as they are, since output is a small part. A turn is left out
--   unless every response, or a total for the turn, gives its counts and every sub-agent has a log.
select *, input_tokens + output_tokens as value from turn_facts
