-- One main session, together with the sessions that carried out its plan. Its labels are the first session's, but
-- `model`, `agent_version` and `effort` are of the work after the plan, and the model is null unless it led the
-- turns with four fifths of those responses. It has `sessions`, `turns`, `duration_ms`, `tool_calls`, the tokens of
-- `session_facts` and the costs of `session_costs`. A sum is null unless every part is known.
with members as (
    select sessions.task_id, facts.*
    from session_facts as facts
    inner join sessions on sessions.session_id = facts.session_id
),

sums as (
    select
        members.task_id,
        count(*) as sessions,
        sum(members.turns) as turns,
        case when count(members.input_tokens) = count(members.requests) then sum(members.input_tokens) end as input_tokens,
        case when count(members.output_tokens) = count(members.requests) then sum(members.output_tokens) end as output_tokens,
        bool_and(members.is_output_final) as is_output_final,
        case when count(members.tool_calls) >= count(members.requests) then sum(members.tool_calls) end as tool_calls,
        case when count(costs.cost_usd) = count(costs.root_session_id) then sum(costs.cost_usd) end as cost_usd,
        sum(costs.priced_usd) as priced_usd,
        sum(costs.estimated_usd) as estimated_usd,
        string_agg(distinct costs.warnings, chr(10)) as warnings
    from members
    left join session_costs as costs on costs.root_session_id = members.session_id
    group by members.task_id
),

parts as (
    select
        sessions.task_id,
        turn_facts.model,
        sessions.task_id <> sessions.session_id as is_after_plan,
        sum(greatest(turn_facts.model_calls, 1)) as responses,
        max(turn_facts.agent_version) as agent_version,
        max(turn_facts.effort) as effort,
        sum(turn_facts.duration_ms) as duration_ms,
        count(*) filter (where turn_facts.duration_ms is null and turn_facts.model_calls > 0) as untimed
    from turn_facts
    inner join sessions on sessions.session_id = turn_facts.session_id
    group by sessions.task_id, turn_facts.model, sessions.task_id <> sessions.session_id
),

led as (
    select
        task_id,
        case when sum(untimed) = 0 then sum(duration_ms) end as duration_ms,
        first_value(model order by is_after_plan desc, responses desc, model) as model,
        first_value(agent_version order by is_after_plan desc, responses desc, model) as agent_version,
        first_value(effort order by is_after_plan desc, responses desc, model) as effort,
        first_value(responses order by is_after_plan desc, responses desc, model) as own_responses,
        coalesce(sum(responses) filter (where is_after_plan), sum(responses)) as responses
    from parts
    group by task_id
)

select
    facts.session_id,
    facts.root_session_id,
    facts.started_at,
    case when led.task_id is null then facts.model when 5 * led.own_responses >= 4 * led.responses then led.model end
        as model,
    facts.agent,
    coalesce(led.agent_version, facts.agent_version) as agent_version,
    led.effort,
    facts.project,
    facts.user_id,
    facts.task_type,
    facts.run_id,
    facts.dataset,
    facts.case_id,
    sums.sessions,
    sums.turns,
    led.duration_ms,
    sums.input_tokens,
    sums.output_tokens,
    sums.is_output_final,
    sums.tool_calls,
    sums.cost_usd,
    sums.priced_usd,
    sums.estimated_usd,
    sums.warnings
from sums
inner join session_facts as facts on facts.session_id = sums.task_id
left join led on led.task_id = sums.task_id
