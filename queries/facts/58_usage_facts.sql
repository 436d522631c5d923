-- One response, whatever is known of it, with what its price and its waste depend on. `missed_tokens` is the
-- `rebuilt_tokens` of `response_facts`, but not after a compaction. `invalid_output_share` is the invalid calls' share
-- of the calls that it asked for, and `invalid_input_share` their share of those whose results it was the first to
-- read. `drew_pushback` is of its turn, and `absent_subagents` counts those that it started and that left no log.
with asked as (
    select
        model_call_id,
        max(turn_id) as turn_id,
        cast(count(waste) as double) / count(*) as invalid_share,
        count(*) filter (where is_subagent_absent) as absent_subagents
    from work_calls
    group by model_call_id
    having count(waste) > 0 or bool_or(is_subagent_absent)
),

-- A request that follows a compaction reads a summary in place of the results.
answered as (
    select later.model_call_id, asked.turn_id, asked.invalid_share
    from asked
    inner join requests on requests.model_call_id = asked.model_call_id
    inner join requests as later
        on later.session_id = requests.session_id and later.request_number = requests.request_number + 1
    where not later.follows_compaction
),

-- A summary is new text, which no cache could have held.
missed as (
    select rebuilt.model_call_id, rebuilt.rebuilt_tokens as missed_tokens
    from (select model_call_id, rebuilt_tokens from response_facts where rebuilt_tokens > 0) as rebuilt
    inner join requests on requests.model_call_id = rebuilt.model_call_id
    where not requests.follows_compaction
),

-- The few responses of which there is more to say.
marks as (
    select
        model_call_id, max(output_share) as output_share, max(absent_subagents) as absent_subagents,
        max(input_share) as input_share, max(asking_turn_id) as asking_turn_id, max(missed_tokens) as missed_tokens
    from (
        select model_call_id, invalid_share as output_share, absent_subagents from asked
        union all by name
        select model_call_id, invalid_share as input_share, turn_id as asking_turn_id from answered
        union all by name
        select model_call_id, missed_tokens from missed
    )
    group by model_call_id
),

results as (
    select
        session_id,
        bool_or(status <> 'unknown') and bool_and(waste is null or model_call_id is not null) as are_chargeable
    from work_calls
    group by session_id
),

sources as (
    select
        sessions.session_id, agent, project, user_id, run_id, role, case_id,
        logs_invalid_calls and coalesce(results.are_chargeable, true) as shows_invalid_calls
    from results
    right join sessions on sessions.session_id = results.session_id
)

select
    responses.model_call_id,
    responses.session_id,
    responses.root_session_id,
    responses.turn_id,
    responses.started_at,
    responses.model,
    sources.agent,
    responses.agent_version,
    responses.effort,
    sources.project,
    sources.user_id,
    turns.task_type,
    sources.run_id,
    responses.input_tokens,
    responses.cache_read_tokens,
    responses.cache_write_tokens,
    responses.cache_write_1h_tokens,
    responses.output_tokens,
    responses.estimated_output_tokens,
    responses.is_fast,
    responses.is_total,
    case
        when responses.is_total then null
        when responses.input_tokens + responses.cache_read_tokens is not null then coalesce(marks.missed_tokens, 0)
    end as missed_tokens,
    case when sources.shows_invalid_calls and not responses.is_total then coalesce(marks.output_share, 0.0) end
        as invalid_output_share,
    case
        when responses.is_total or sources.shows_invalid_calls is not true then null
        -- A new prompt would have been answered anyway.
        when marks.asking_turn_id is distinct from responses.turn_id then 0.0
        else coalesce(marks.input_share, 0.0)
    end as invalid_input_share,
    case
        when sources.case_id is not null then null
        when sources.role = 'warmup' then false
        else turns.drew_pushback
    end as drew_pushback,
    coalesce(marks.absent_subagents, 0) as absent_subagents
from turns
right join (
    sources
    right join (marks right join billed_calls as responses on responses.model_call_id = marks.model_call_id)
        on responses.session_id = sources.session_id
) on responses.turn_id = turns.turn_id
