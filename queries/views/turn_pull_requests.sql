-- One turn that worked towards a pull request. That is the one that it names; else the one that any session of its
-- project named on its branch within 30 days, if the branch has no other; else the one in `turns.pull_request`.
with placed as (
    select
        turns.turn_id, turns.root_session_id, turns.started_at, sessions.project,
        turns.work_branch, turns.pull_request, turns.names_pull_request
    from sessions
    inner join turns on turns.session_id = sessions.session_id
),

-- A release or a fork can be proposed from a branch on which all other work is done too.
branches as (
    select project, work_branch, min(pull_request) as pull_request, min(started_at) as named_at
    from placed
    where
        names_pull_request
        and work_branch not in ('HEAD', 'main', 'master', 'trunk', 'develop', 'development', 'dev', 'staging', 'next')
    group by project, work_branch
    having min(pull_request) = max(pull_request)
)

select
    placed.turn_id,
    placed.root_session_id,
    case
        when placed.names_pull_request then placed.pull_request
        else coalesce(branches.pull_request, placed.pull_request)
    end as pull_request
from branches
right join placed
    on placed.project = branches.project
    and placed.work_branch = branches.work_branch
    and placed.started_at between branches.named_at - interval '30 days' and branches.named_at + interval '30 days'
where coalesce(branches.pull_request, placed.pull_request) is not null
