-- The steps of one root session in short stretches, in order: where each begins and ends, how far its calls' texts
-- reach, and how large it is. A call's result can come long after the call.
with calls as (
    select call_id, seq from tool_calls where root_session_id = $root
),

texts as (
    select call_id, seq, octet_length(text) as bytes from messages where root_session_id = $root
),

pieces as (
    select coalesce(calls.seq, texts.seq) as seq, texts.seq as text_seq, texts.bytes
    from calls
    right join texts on texts.call_id = calls.call_id
    union all by name select seq from calls
    union all by name select seq from model_calls where root_session_id = $root
    union all by name select seq from turns where root_session_id = $root
    union all by name select seq from events where root_session_id = $root
)

select
    min(seq) as first_seq,
    max(seq) as last_seq,
    least(min(seq), min(text_seq)) as first_text,
    greatest(max(seq), max(text_seq)) as last_text,
    -- A row takes some room even if it has no text.
    sum(coalesce(bytes, 0) + 256) as bytes
from pieces
group by seq / 64
order by first_seq
