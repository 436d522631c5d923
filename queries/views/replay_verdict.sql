-- The verdict on the trial that a root session belongs to, and the score that came with it.
select trial.passed, max(outcomes.score) as score
from (select passed, unnest(session_ids) as session_id from trials) as trial
left join outcomes
    on outcomes.root_session_id = trial.session_id
    and outcomes.passed = trial.passed
    and outcomes.source not in ('git', 'judge')
where trial.session_id = $root
group by trial.passed
