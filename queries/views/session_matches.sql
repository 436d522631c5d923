-- The sessions of `listed`, each with what the search found in it: the text around the first `match` in a prompt,
-- with that step's turn and `seq`, or else the id that fitted. The id can be a sub-agent's.
found as (
    select root_session_id, turn_id, seq, text, strpos(lower(replace(text, 'İ', 'i')), $search) as place
    from messages
    where role = 'user' and root_session_id in (select session_id from listed)
),

excerpts as (
    select
        root_session_id, turn_id, seq,
        concat(
            case when place > 41 then '…' end,
            substr(text, greatest(place - 40, 1), 140),
            case when character_length(text) >= greatest(place - 40, 1) + 140 then '…' end
        ) as excerpt
    from found
    where place > 0
),

in_prompts as (
    select
        root_session_id,
        first_value(excerpt order by seq) as excerpt,
        first_value(turn_id order by seq) as turn_id,
        min(seq) as seq
    from excerpts
    group by root_session_id
),

in_ids as (
    select root_session_id, first_value(session_id order by session_id <> root_session_id, session_id) as id
    from sessions
    where starts_with(lower(replace(session_id, 'İ', 'i')), $search)
    group by root_session_id
)

select
    listed.*,
    case when in_prompts.seq is null then 'id' else 'prompt' end as matched_in,
    coalesce(trim(regexp_replace(in_prompts.excerpt, '[\r\n\t]+ *', ' ', 'g')), in_ids.id) as "match",
    in_prompts.turn_id as match_turn_id,
    in_prompts.seq as match_seq
from listed
left join in_prompts on in_prompts.root_session_id = listed.session_id
left join in_ids on in_ids.root_session_id = listed.session_id
order by listed.started_at desc nulls last, listed.session_id
