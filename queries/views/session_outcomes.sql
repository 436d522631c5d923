-- The rows of `session_facts` that people or git gave a verdict, with the worst of their verdicts.
-- A benchmark's verdict (`log`, `run`) says nothing of delivery, and a model's opinion (`judge`) is no evidence.
-- `is_recent` is true where only git has judged the work, and it is too new to be called abandoned.
with delivered as (
    select * from outcomes where source not in ('log', 'run', 'judge')
),

-- A source that is silent on rework could only ever add rejections to a first-pass rate. Git is silent
-- on it only until some work lands.
sources as (
    select source, source = 'git' or count(reworked) > 0 as records_rework from delivered group by source
),

verdicts as (
    select
        delivered.root_session_id,
        bool_and(delivered.passed) as passed,
        bool_or(delivered.reworked) as reworked,
        bool_or(delivered.reverted) as reverted,
        max(delivered.intervention_minutes) as intervention_minutes,
        bool_or(sources.records_rework) as records_rework,
        bool_or(delivered.is_recent is true)
            and not bool_or(delivered.is_recent is not true and delivered.passed is not null) as is_recent
    from delivered
    inner join sources on sources.source = delivered.source
    group by delivered.root_session_id
)

select
    session_facts.*,
    verdicts.passed,
    verdicts.reworked,
    verdicts.reverted,
    verdicts.intervention_minutes,
    verdicts.is_recent,
    case when verdicts.records_rework then verdicts.passed and not verdicts.reworked end as is_first_pass
from session_facts
inner join verdicts on verdicts.root_session_id = session_facts.session_id
