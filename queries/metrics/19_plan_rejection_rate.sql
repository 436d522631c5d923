-- title: Plan-rejection rate
-- definition: Plans that a person rejected, of the plans put up for approval.
-- unit: rate
-- worse: higher
-- across_agents: no
-- counts: plans
-- limits: Only agents with a tool that submits a plan show it: Claude Code, Gemini CLI and OpenCode.
--   A plan approved with "clear context" is logged as a rejection, and counts as one until the session that
--   carried it out is ingested.
select *, case when status <> 'unknown' then status = 'denied' end as numerator, 1 as denominator
from call_facts
where regexp_like(tool, '(?i)^(exit_?plan_?mode|plan_?exit)$') and status in ('ok', 'denied', 'unknown')
