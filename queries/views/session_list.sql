-- The sessions of `chosen`, each with its failed calls and the beginning of its first prompt. That is long enough to
-- reach past a tool's preamble. A command that began no turn, such as `/clear`, gives way to any prompt that did.
failures as (
    select root_session_id, count(error_class) as failed_calls
    from call_facts
    where root_session_id in (select session_id from chosen)
    group by root_session_id
),

prompts as (
    select session_id, first_value(left(text, 32768) order by turn_id is null, seq) as prompt
    from messages
    where role = 'user' and root_session_id in (select session_id from chosen)
    group by session_id
)

select
    chosen.session_id, started_at, user_id, project, agent, model, task_type, run_id, turns, tool_calls,
    case when tool_calls is not null then coalesce(failures.failed_calls, 0) end as failed_calls,
    input_tokens + output_tokens as total_tokens,
    prompts.prompt
from chosen
left join failures on failures.root_session_id = chosen.session_id
left join prompts on prompts.session_id = chosen.session_id
order by started_at desc nulls last, chosen.session_id
