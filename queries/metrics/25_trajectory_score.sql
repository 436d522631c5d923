-- title: Trajectory score
-- definition: A turn's points out of 100: 30 for calls that did not fail, 20 for calls outside loops, 15
--   for calls that were not redundant, 10 for files read before an edit, and 25 for a check after the last
--   edit of code or tests.
-- unit: score
-- across_agents: no
-- counts: turns
-- limits: It scores conduct, and does not tell good work from bad, so the scan does not test it. Each
--   part is a share, so length alone costs nothing. A turn with no edits gets the last two parts in full,
--   and one that edits only prose the last. Turns with over 20% of their results unknown are left out.
with parts as (
    select
        *,
        30 - 30.0 * failed_calls / nullif(finished_calls, 0) as part_success,
        20 - 20.0 * looping_calls / calls as part_progress,
        15 - 15.0 * redundant_calls / nullif(finished_calls, 0) as part_economy,
        10 - 10.0 * blind_files / greatest(judged_files, 1) as part_grounding,
        case
            when not has_code_changes or last_check = 'passed' then 25
            when last_check = 'unknown' then 15
            when last_check = 'failed' then 10
            else 0
        end as part_verification
    from trajectory_facts
    where finished_calls + unknown_calls > 0
)

select
    *,
    case
        when logs_invalid_calls and logs_contents and 5 * unknown_calls <= calls
            then part_success + part_progress + part_economy + part_grounding + part_verification
    end as value
from parts
