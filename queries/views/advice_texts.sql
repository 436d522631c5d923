-- The text that advice reads: people's prompts, commands, and the results of calls that went wrong.
with wanted as (
    select
        call_id as wanted_id,
        not empty(commands) as is_command,
        (status in ('failed', 'denied')) or coalesce(check_result = 'failed', false) as went_wrong
    from tool_calls
)

select root_session_id, turn_id, call_id, seq, started_at, role, text
from wanted
right join messages on call_id = wanted_id
where role in ('user', 'tool_call', 'tool_result')
    and case role when 'user' then session_id = root_session_id when 'tool_call' then is_command else went_wrong end
