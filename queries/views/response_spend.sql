-- One response with its labels and tokens, its cost in `usd`, and the parts of that which were wasted. A dollar goes to
-- the first of these that it fits: `cache_rebuild_usd`, `invalid_call_usd`, `pushback_usd`, `unkept_usd`. Each is null
-- where the logs cannot show it, and `waste_usd` is the sum of the others.
with unrebuilt as (
    select *, input_usd - coalesce(cache_rebuild_usd, 0) as other_input_usd from usage_costs
),

called as (
    select
        *,
        invalid_output_share * output_usd + invalid_input_share * other_input_usd as invalid_call_usd,
        (1 - coalesce(invalid_output_share, 0)) * output_usd + (1 - coalesce(invalid_input_share, 0)) * other_input_usd
            as rest_usd
    from unrebuilt
),

judged as (
    select
        called.*,
        rest_usd * cast(drew_pushback as double) as pushback_usd,
        case
            when kept.is_kept is not null then rest_usd * cast(not (kept.is_kept or coalesce(drew_pushback, false)) as double)
        end as unkept_usd
    from called
    left join turn_kept as kept on kept.root_session_id = called.root_session_id and kept.turn_id = called.turn_id
)

select
    model_call_id, session_id, root_session_id, turn_id, started_at,
    model, agent, agent_version, effort, project, user_id, task_type, run_id,
    input_tokens, cache_read_tokens, cache_write_tokens, output_tokens, absent_subagents,
    cost_usd as usd, estimated_usd, cache_rebuild_usd, invalid_call_usd, pushback_usd, unkept_usd,
    case
        when coalesce(cache_rebuild_usd, invalid_call_usd, pushback_usd, unkept_usd) is not null
            then coalesce(cache_rebuild_usd, 0) + coalesce(invalid_call_usd, 0)
                + coalesce(pushback_usd, 0) + coalesce(unkept_usd, 0)
    end as waste_usd,
    warning
from judged
