-- A file of code or tests in which the agent kept replacing its own lines: after one failed run and the next, or at
-- one place. Many edits at different places are one pass through the file. At the threshold the score is 2. A turn's
-- further files score 1, so that one turn does not fill the list.
with hits as (
    select *, greatest(mends, passage_rewrites) as attempts
    from file_facts
    -- Prose is meant to be redrafted, and a temporary script to be played with.
    where file_role in ('code', 'test') and greatest(mends, passage_rewrites) >= greatest($rewrites, 1)
),

worst as (
    select coalesce(turn_id, root_session_id) as turn_key, first_value(path order by attempts desc, path) as worst_path
    from hits
    group by coalesce(turn_id, root_session_id)
)

select
    hits.*,
    case when path = worst_path then 2.0 * attempts / greatest($rewrites, 1) else 1.0 end as score,
    concat(
        case
            when passage_rewrites > mends then concat('Rewrote the same lines ', passage_rewrites, ' times')
            else concat('Rewrote its own lines after each of ', mends, ' failed runs')
        end,
        ' (', edits, ' edits, in a turn of ', turn_calls, ' calls).'
    ) as evidence
from hits
inner join worst on turn_key = coalesce(turn_id, root_session_id)
