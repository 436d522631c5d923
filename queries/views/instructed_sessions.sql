-- The sessions, with the instructions file that their repository had when they began, where their log shows none.
select logged.* replace (coalesce(logged.instructions_hash, versions.hash) as instructions_hash)
from logged
left join versions
    on versions.project = logged.project
    and versions.agent = logged.agent
    and cast(logged.started_at as bigint) between versions.first_ms and versions.last_ms
