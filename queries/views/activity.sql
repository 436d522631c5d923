-- Every sign of work, with its labels: turns, sessions that have none, tool calls and responses. The last two come from
-- their rollups, so their times are exact to a quarter of an hour. A prompt that nothing answered had no model, which
-- differs from a call or a response whose model the log does not name.
with signs as (
    select
        root_session_id, started_at, model, agent, agent_version, effort, project, user_id, task_type, run_id,
        model is null and model_calls = 0 as is_unanswered
    from turn_facts
    union all
    select root_session_id, started_at, model, agent, agent_version, effort, project, user_id, task_type, run_id, model is null
    from session_facts
    where turns is null
    union all
    select root_session_id, started_at, model, agent, agent_version, effort, project, user_id, task_type, run_id, false
    from call_sums
    union all
    select root_session_id, started_at, model, agent, agent_version, effort, project, user_id, task_type, run_id, false
    from response_sums
)

-- Tags are joined by `session_id`.
select *, root_session_id as session_id from signs
