-- title: Retry rate
-- definition: Failed calls that the model tried again, of all failed calls.
-- unit: rate
-- across_agents: yes
-- headline: yes
-- counts: failed calls
-- limits: The retry is the first call that sets out to do the same, among the next 10 of that session and turn,
--   from a later response: on the same file or the one that was meant, with the same pattern, or with the
--   same program and most of its words. Where the arguments do not show that, the same tool within 3
--   responses is enough. Neither direction is worse: giving up and insisting can each be right.
select *, case when logs_invalid_calls then retry_call_id is not null end as numerator, 1 as denominator
from call_facts
where status = 'failed'
