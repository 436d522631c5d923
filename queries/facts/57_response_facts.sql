-- One response whose input is known, with `input_tokens`, `cache_read_tokens`, and two parts of the input:
-- `rebuilt_tokens`, paid for again after a compaction or a cache miss; `dead_tokens`, an estimate of the
-- results of invalid calls that it carried. A total of several responses has a row too, and neither part.
with dead as (
    select session_id, request_number, sum(tokens) as tokens
    from context_items
    where is_invalid
    group by session_id, request_number
),

loads as (
    select
        requests.*,
        sum(coalesce(dead.tokens, 0)) over (
            partition by requests.session_id, requests.stretch order by requests.seq rows unbounded preceding
        ) as dead_tokens
    from dead
    right join requests on dead.session_id = requests.session_id and dead.request_number = requests.request_number
),

results as (
    select
        calls.session_id,
        count(calls.result_bytes) > 0 and bool_and(calls.result_bytes is not null or invalid.call_id is null) as has_sizes
    from (select call_id from call_facts where invalid_reason is not null) as invalid
    right join work_calls as calls on calls.call_id = invalid.call_id
    group by calls.session_id
)

select
    responses.model_call_id,
    responses.session_id,
    responses.root_session_id,
    responses.turn_id,
    responses.started_at,
    responses.model,
    sessions.agent,
    responses.agent_version,
    responses.effort,
    sessions.project,
    sessions.user_id,
    turns.task_type,
    sessions.run_id,
    responses.input_tokens,
    responses.cache_read_tokens,
    case
        when responses.cache_read_tokens is null or loads.model_call_id is null then null
        when loads.previous_tokens is null then 0
        when loads.follows_compaction then greatest(responses.input_tokens - responses.cache_read_tokens, 0)
        -- Caches work in blocks, so even a hit leaves a short tail unread.
        when least(loads.previous_tokens, responses.input_tokens) - responses.cache_read_tokens < 1024 then 0
        else least(loads.previous_tokens, responses.input_tokens) - responses.cache_read_tokens
    end as rebuilt_tokens,
    case
        when sessions.logs_invalid_calls and results.has_sizes is not false and loads.model_call_id is not null
            then least(cast(round(loads.dead_tokens) as bigint), responses.input_tokens)
    end as dead_tokens
from turns
right join (
    (sessions left join results on results.session_id = sessions.session_id)
    inner join (loads right join model_calls as responses on responses.model_call_id = loads.model_call_id)
        on responses.session_id = sessions.session_id
) on responses.turn_id = turns.turn_id
where responses.input_tokens is not null
