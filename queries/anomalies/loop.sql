-- A turn that made the same call with the same result again and again. At the threshold the score is 2.
select
    *,
    cast(null as varchar) as path,
    2.0 * loop_repeats / greatest($loop_repeats, 2) as score,
    concat(
        'Called ', loop_call, ' ', loop_repeats, ' times with the same arguments and ',
        case when is_loop_failing then 'error' else 'result' end, ', and changed no file in between.'
    ) as evidence
from trajectory_facts
where loop_repeats is not null
