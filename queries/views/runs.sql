-- One benchmark or eval run, oldest first. A trial with no verdict is `unjudged`, and is on neither side of
-- `pass_rate`. `tags` are those of any of its sessions.
with totals as (
    select
        run_id,
        nullif(count(distinct case_id), 0) as cases,
        count(*) as trials,
        count(case when passed then 1 end) as passed,
        count(passed) as judged,
        count(*) - count(passed) as unjudged,
        avg(cast(passed as int)) as pass_rate,
        nullif(array_to_string(array_sort(array_agg(distinct model)), ', '), '') as model,
        nullif(array_to_string(array_sort(array_agg(distinct dataset)), ', '), '') as dataset,
        min(started_at) as started_at
    from trials
    group by run_id
),

labels as (
    select run_id, array_agg(tag order by tag) as tags
    from (select distinct run_id, tag from (select run_id, unnest(tags) as tag from sessions where run_id is not null))
    group by run_id
)

select totals.*, labels.tags
from totals
left join labels on labels.run_id = totals.run_id
order by started_at nulls last, totals.run_id
