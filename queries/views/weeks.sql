-- The ISO weeks in which a turn or a session began. Naming a time is slow, and no quarter of an hour is in two weeks.
with quarters as (
    select min(started_at) as started_at
    from (select started_at from turn_facts union all select started_at from session_facts)
    group by cast(started_at as bigint) / 900000
)

select distinct to_char(started_at at time zone $timezone, '%G-W%V') as week from quarters
