-- One row for each loop: a call that a session made again and again in one turn, with the same arguments and
-- the same result, while nothing happened that could have changed the answer or that moved the work on.
with frequent as (
    select turn_key
    from work_calls
    where arguments_hash is not null and result_hash is not null
    group by session_id, turn_key, tool, arguments_hash, result_hash
    having count(*) >= $loop_repeats
),

-- Few turns have such a call, so only theirs are sorted.
calls as (
    select
        session_id, turn_key, seq, response_number, tool, target, status, arguments_hash, result_hash,
        status <> 'ok' or coalesce(check_result = 'failed', false) as is_failing,
        status = 'ok' and kind in ('shell', 'mcp') and check_result is null as may_be_remedy,
        -- To wait is to ask the same thing until the answer changes, and to page through a screen is much the same.
        has_sleep or (
            status = 'ok' and kind not in ('read', 'search', 'list')
            and regexp_like(
                target,
                '(?i)(^|[_ ])(wait|sleep|poll|watch|press|click|scroll|swipe)|^(bash|task)_?output$|^write_stdin$'
            )
        ) as is_wait,
        -- A sub-agent's edits may be missing from the log.
        status in ('ok', 'unknown') and kind in ('edit', 'write', 'subagent') as is_change,
        row_number() over (partition by session_id, turn_key, tool, arguments_hash, result_hash order by seq) = 1
            as is_new
    from (select distinct turn_key as busy_turn from frequent)
    inner join work_calls on turn_key = busy_turn
),

-- Calls with equal counts have none of the counted calls between them. Looking into a failure does not end its
-- loop, but trying a remedy does. Going back to a call that worked is a loop only if nothing new came between.
counted as (
    select
        *,
        sum(case when is_change or is_wait then 1 else 0 end) over (partition by turn_key order by seq) as changes,
        sum(case when is_new and may_be_remedy then 1 else 0 end)
            over (partition by session_id, turn_key order by seq) as remedies,
        sum(case when is_new then 1 else 0 end) over (partition by session_id, turn_key order by seq) as novelties
    from calls
)

select turn_key, tool, min(target) as target, min(seq) as seq, count(distinct response_number) as repeats, is_failing
from counted
where status in ('ok', 'failed', 'denied') and arguments_hash is not null and result_hash is not null
group by
    session_id, turn_key, tool, arguments_hash, result_hash, is_failing, changes,
    case when is_failing then remedies else novelties end
having count(distinct response_number) >= greatest($loop_repeats, 2)
