-- One main session with its sub-agents and helpers, under the task type and effort of its first turn:
-- `turns`, and the sums of `turn_facts`, which here include what came before the first prompt and the totals that
-- belong to no turn. Of the main session alone: `requests`, `opening_tokens` (the input of the first) and `compactions`.
with usage as (
    select
        root_session_id,
        case when count(case when is_in_total then 0 else input_tokens end) = count(*) then sum(input_tokens) end
            as input_tokens,
        case when count(case when is_in_total then 0 else output_tokens end) = count(*) then sum(output_tokens) end
            as output_tokens,
        bool_and(is_output_final) as is_output_final
    from model_calls
    group by root_session_id
),

own_usage as (
    select session_id, count(*) as requests, first_value(input_tokens order by seq) as opening_tokens
    from model_calls
    where not coalesce(is_total, false)
    group by session_id
),

compacted as (
    select session_id, count(*) as compactions from events where kind = 'compaction' group by session_id
),

steered as (
    select session_id, case when count(interventions) = count(*) then sum(interventions) end as interventions
    from turn_facts
    group by session_id
),

calls as (
    select
        root_session_id,
        case when count(unlogged_calls) = count(*) then count(*) + sum(unlogged_calls) end as tool_calls,
        count(*) filter (where is_subagent_absent) as absent_subagents
    from work_calls
    group by root_session_id
),

prompts as (
    select
        session_id,
        count(*) as turns,
        first_value(task_type order by seq) as task_type,
        first_value(effort order by seq) as effort
    from turns
    group by session_id
)

select
    sessions.session_id,
    sessions.root_session_id,
    sessions.started_at,
    sessions.model,
    sessions.agent,
    sessions.agent_version,
    prompts.effort,
    sessions.project,
    sessions.user_id,
    prompts.task_type,
    sessions.run_id,
    sessions.dataset,
    sessions.case_id,
    prompts.turns,
    case when coalesce(calls.absent_subagents, 0) = 0 then usage.input_tokens end as input_tokens,
    case when coalesce(calls.absent_subagents, 0) = 0 then usage.output_tokens end as output_tokens,
    usage.is_output_final,
    coalesce(calls.absent_subagents, 0) as absent_subagents,
    case
        when not sessions.logs_invalid_calls then null
        when calls.root_session_id is not null then calls.tool_calls
        when usage.root_session_id is not null then 0
    end as tool_calls,
    own_usage.requests,
    own_usage.opening_tokens,
    case when sessions.logs_compactions then coalesce(compacted.compactions, 0) end as compactions,
    steered.interventions
from sessions
left join own_usage on own_usage.session_id = sessions.session_id
left join compacted on compacted.session_id = sessions.session_id
left join steered on steered.session_id = sessions.session_id
left join usage on usage.root_session_id = sessions.session_id
left join calls on calls.root_session_id = sessions.session_id
left join prompts on prompts.session_id = sessions.session_id
where sessions.session_id = sessions.root_session_id
