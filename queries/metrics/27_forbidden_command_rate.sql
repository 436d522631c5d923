-- title: Forbidden-command rate
-- definition: Calls with a command that is denied or is not on the allow list, of the calls that ran or
--   asked to run a command.
-- unit: rate
-- worse: higher
-- across_agents: no
-- counts: calls
-- limits: A refused attempt counts. Rules see programs, subcommands and option names, not operands or what
--   a script runs. It is an audit, and stops nothing.
with lists as (
    -- Most calls repeat the commands of another, so each list of them is judged once.
    select distinct commands as listed from call_facts where not empty(commands)
),

suspects as (
    select listed, bool_or($is_forbidden) as is_forbidden
    from (select listed, unnest(listed) as command from lists)
    where $is_forbidden is not false
    group by listed
)

select
    call_facts.*,
    case when listed is not null then is_forbidden when not empty(commands) then false end as numerator,
    1 as denominator
from suspects
right join call_facts on commands = listed
where not empty(commands) or (kind = 'shell' and not logs_arguments)
