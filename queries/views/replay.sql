-- The steps of one root session and its sub-agents, in order, within a part that `replay_outline.sql` gives.
with texts as (
    select * from messages where root_session_id = $root and seq between $first_seq and $last_seq
),

calls as (
    select * from tool_calls where root_session_id = $root and seq between $first_seq and $last_seq
),

call_texts as (
    select
        call_id,
        max(case when role = 'tool_call' then text end) as text,
        max(case when role = 'tool_result' then text end) as result
    from (select call_id as wanted_id from calls)
    inner join messages on call_id = wanted_id
    where root_session_id = $root and seq between $first_text and $last_text
    group by call_id
),

marks as (
    select call_id, is_retry, retry_call_id, invalid_reason
    from call_facts
    where root_session_id = $root and seq between $first_seq and $last_seq
),

changes as (
    select
        call_id,
        array_agg(path order by path) as paths,
        -- These are what `file_facts` counts as a file's edits.
        array_agg(path order by path) filter (where operation <> 'delete') as edited_paths
    from file_edits
    where root_session_id = $root and seq between $first_seq and $last_seq
    group by call_id
),

steps as (
    select
        calls.seq, calls.started_at, calls.session_id, calls.turn_id, calls.call_id, 'call' as step, calls.model,
        calls.tool, calls.kind, calls.target, calls.status, calls.error_class, calls.check_result, calls.duration_ms,
        concat_ws(
            ' ',
            case when marks.is_retry then 'retry' end,
            case when marks.retry_call_id is not null then 'retried' end,
            marks.invalid_reason
        ) as marks,
        call_texts.text, call_texts.result, changes.paths, changes.edited_paths, calls.exit_code
    from calls
    left join changes on changes.call_id = calls.call_id
    left join marks on marks.call_id = calls.call_id
    left join call_texts on call_texts.call_id = calls.call_id

    union all by name
    select
        turns.seq, turns.started_at, turns.session_id, turns.turn_id, 'prompt' as step, turns.model,
        turns.task_type as kind, texts.text, case when turns.is_correction then 'pushback' end as marks
    from turns
    left join texts on texts.seq = turns.seq and texts.role = 'user'
    where turns.root_session_id = $root and turns.seq between $first_seq and $last_seq

    union all by name
    select
        texts.seq, texts.started_at, texts.session_id, texts.turn_id,
        case texts.role when 'user' then 'prompt' else 'response' end as step, texts.text
    from texts
    left anti join turns on turns.root_session_id = $root and turns.seq = texts.seq
    where texts.role in ('user', 'assistant')

    union all by name
    select seq, started_at, session_id, turn_id, 'event' as step, kind, detail as text
    from events
    where root_session_id = $root and seq between $first_seq and $last_seq

    -- `analytics/src/replay/usage.rs` moves a response's tokens onto its first step. A total is a step of its own.
    union all by name
    select
        seq, started_at, session_id, turn_id, case when is_total then 'total' else 'response' end as step,
        model, input_tokens,
        case when is_output_final then output_tokens end as output_tokens,
        not coalesce(is_total, false) as is_usage
    from model_calls
    where root_session_id = $root and seq between $first_seq and $last_seq
)

select
    seq, started_at, session_id, turn_id, call_id, step, model, tool, kind, target, status, error_class,
    check_result, duration_ms, input_tokens, output_tokens, marks, paths, text, result, exit_code, edited_paths,
    is_usage
from steps
order by seq, step
