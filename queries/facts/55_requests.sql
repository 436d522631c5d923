-- The responses whose input is known, numbered within their session. A `stretch` is a run of them over
-- which the context is kept: it ends at a compaction, or where the input falls by over a fifth without one.
-- A session with tokens in a total has none, since what it does state is not all of its requests.
with timeline as (
    select responses.session_id, seq, model_call_id, input_tokens, 0 as is_compaction
    from (select distinct session_id from model_calls where is_total or is_in_total) as summed
    right anti join model_calls as responses on responses.session_id = summed.session_id
    where input_tokens is not null
    union all
    select session_id, seq, null, null, 1 from events where kind = 'compaction'
),

counted as (
    select *, sum(is_compaction) over (partition by session_id order by seq rows unbounded preceding) as compactions
    from timeline
),

paired as (
    select
        session_id, seq, model_call_id, input_tokens,
        cast(row_number() over earlier as bigint) as request_number,
        lag(input_tokens) over earlier as previous_tokens,
        coalesce(compactions > lag(compactions) over earlier, false) as follows_compaction
    from counted
    where is_compaction = 0
    window earlier as (partition by session_id order by seq)
),

marked as (
    select *, follows_compaction or coalesce(input_tokens < 0.8 * previous_tokens, false) as is_cut from paired
)

select *, sum(cast(is_cut as bigint)) over (partition by session_id order by seq rows unbounded preceding) as stretch
from marked
