-- The time that all the sessions span.
select min(started_at) as first_at, max(ended_at) as last_at from sessions
