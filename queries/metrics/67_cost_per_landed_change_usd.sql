-- title: Cost per landed change
-- definition: What the sessions cost whose work landed, was abandoned or was rejected, with their plans, for each
--   session whose work landed.
-- unit: usd
-- worse: higher
-- across_agents: yes
-- counts: sessions
-- limits: A change is one session's work, whatever its size. Only sessions with an outcome from a review sheet
--   or git count. A planning session with none is shared evenly by those that carried out its plan. Work that may
--   yet land is left out, so the last two weeks look cheaper than they will; the scan and `compare` do without
--   them. A session is left out if its cost or its plan's is unknown. Prices are list prices.
with judged as (
    select
        session_outcomes.*,
        -- A planning session with an outcome of its own pays for itself.
        case
            when not bool_or(sessions.task_id = sessions.session_id) over (partition by sessions.task_id)
                then sessions.task_id
        end as plan_id,
        count(*) over (partition by sessions.task_id) as plan_shares
    from session_outcomes
    inner join sessions on sessions.session_id = session_outcomes.session_id
)

select
    judged.*,
    case
        when judged.passed is null then null
        when plans.root_session_id is null then own.cost_usd
        else own.cost_usd + plans.cost_usd / judged.plan_shares
    end as numerator,
    case when not judged.passed then 0 else 1 end as denominator,
    concat_ws(chr(10), own.warnings, nullif(plans.warnings, own.warnings)) as warnings
from judged
left join session_costs as own on own.root_session_id = judged.session_id
left join session_costs as plans on plans.root_session_id = judged.plan_id
