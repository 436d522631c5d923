-- title: Intervention minutes
-- definition: The time that people report having spent on a session's work.
-- unit: minutes
-- worse: higher
-- across_agents: yes
-- counts: sessions
-- limits: Only sessions with an outcome from a review sheet or git count; benchmark verdicts and a judge's
--   opinions do not. Where several outcomes give a time, the longest holds, since they may report the same
--   work.

-- People's time is known at once, so recent work counts too.
select * except (is_recent), intervention_minutes as value from session_outcomes
