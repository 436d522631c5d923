-- One main session with the `parts` of its opening prompt, and its turns' pushback, cost and kept work.
with sums as (
    select
        turns.root_session_id,
        count(turns.drew_pushback) as read_turns,
        count(case when turns.drew_pushback then 1 end) as corrected_turns,
        case when count(spend.usd) > 0 then sum(spend.usd) end as usd,
        count(kept.is_kept) as traced_turns,
        count(case when kept.is_kept then 1 end) as kept_turns
    from turns
    left join turn_spend as spend on spend.turn_id = turns.turn_id
    left join turn_kept as kept on kept.turn_id = turns.turn_id
    group by turns.root_session_id
)

select
    facts.session_id, facts.root_session_id, facts.started_at, facts.model, facts.agent, facts.agent_version,
    facts.effort, facts.project, facts.user_id, facts.task_type, facts.run_id,
    sessions.prompt_parts as parts,
    sums.read_turns, sums.corrected_turns, sums.usd, sums.traced_turns, sums.kept_turns
from session_facts as facts
inner join sessions on sessions.session_id = facts.session_id
inner join sums on sums.root_session_id = facts.session_id
