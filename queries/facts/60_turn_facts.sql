-- One turn with its sub-agents: `model_calls`, `input_tokens`, `output_tokens`, `is_output_final`,
-- `absent_subagents`, `tool_calls` and `failed_calls`. Tokens are null unless every response, or a total for
-- this very turn, gives them and no sub-agent is absent. Calls are null where the source leaves some out; a
-- sub-agent's own count of its calls is taken. Also `duration_ms` (working time), `approval_wait_ms`, `skill_loads`,
-- `interventions`, `has_prompt_text`, `drew_pushback`, `omits_results`, and `is_trial` for a benchmark's turn.
with usage as (
    select
        turn_id,
        count(*) - count(case when is_total then 1 end) as model_calls,
        case
            when count(input_tokens) = count(*)
                or (bool_or(is_total) and count(case when is_in_total then 0 else input_tokens end) = count(*))
                then sum(input_tokens)
        end as input_tokens,
        case
            when count(output_tokens) = count(*)
                or (bool_or(is_total) and count(case when is_in_total then 0 else output_tokens end) = count(*))
                then sum(output_tokens)
        end as output_tokens,
        bool_and(is_output_final) as is_output_final
    from model_calls
    group by turn_id
),

calls as (
    select
        turn_id,
        case when count(unlogged_calls) = count(*) then count(*) + sum(unlogged_calls) end as tool_calls,
        count(error_class) as failed_calls,
        count(*) filter (where is_subagent_absent) as absent_subagents
    from work_calls
    group by turn_id
),

-- One refusal can stop all the calls of a response.
denials as (
    select turn_id, count(*) as responses
    from (select distinct turn_id, session_id, response_number from work_calls where status = 'denied')
    group by turn_id
),

happened as (
    select
        turn_id,
        count(*) filter (where kind = 'skill_load') as skill_loads,
        count(*) filter (where kind = 'steer' and detail = 'correction') as corrections,
        count(*) filter (where kind = 'interrupt' and session_id = root_session_id) as interrupts,
        count(*) filter (where kind = 'interrupt' and session_id = root_session_id and detail = 'refusal') as refusals
    from events
    group by turn_id
)

select
    turns.session_id,
    turns.root_session_id,
    turns.turn_id,
    turns.started_at,
    turns.model,
    sessions.agent,
    turns.agent_version,
    turns.effort,
    sessions.project,
    sessions.user_id,
    turns.task_type,
    sessions.run_id,
    coalesce(usage.model_calls, 0) as model_calls,
    case when coalesce(calls.absent_subagents, 0) = 0 then usage.input_tokens end as input_tokens,
    case when coalesce(calls.absent_subagents, 0) = 0 then usage.output_tokens end as output_tokens,
    usage.is_output_final,
    coalesce(calls.absent_subagents, 0) as absent_subagents,
    case when not sessions.logs_invalid_calls then null when calls.turn_id is null then 0 else calls.tool_calls end
        as tool_calls,
    case when sessions.logs_invalid_calls then coalesce(calls.failed_calls, 0) end as failed_calls,
    turns.working_ms as duration_ms,
    turns.approval_wait_ms,
    case when sessions.logs_skills then coalesce(happened.skill_loads, 0) end as skill_loads,
    -- A refusal that ends the turn is logged as a denied call and as an interrupt too.
    case
        when sessions.logs_interrupts
            then cast(turns.is_correction as bigint) + coalesce(happened.corrections + happened.interrupts, 0)
                + greatest(coalesce(denials.responses, 0) - coalesce(happened.refusals, 0), 0)
    end as interventions,
    turns.drew_pushback,
    turns.is_correction is not null as has_prompt_text,
    coalesce(sessions.omits_results, false) as omits_results,
    sessions.case_id is not null as is_trial
from turns
inner join sessions on sessions.session_id = turns.session_id
left join usage on usage.turn_id = turns.turn_id
left join calls on calls.turn_id = turns.turn_id
left join denials on denials.turn_id = turns.turn_id
left join happened on happened.turn_id = turns.turn_id
