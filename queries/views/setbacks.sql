-- One turn that the next prompt pushed back on, whose work was not kept, or that wasted many calls, with what
-- tells how bad that was.
with replies as (
    select
        turns.turn_id,
        replies.turn_id as reply_turn_id,
        replies.pushback as reply_kind,
        (turns.pushback is not null) or (later.pushback is not null) as is_repeated
    from turns
    inner join turns as replies
        on replies.session_id = turns.session_id and replies.turn_number = turns.turn_number + 1
    left join turns as later on later.session_id = turns.session_id and later.turn_number = turns.turn_number + 2
    where replies.pushback is not null
),

edited as (
    select distinct turn_id, path from file_edits
),

edits as (
    select replies.turn_id, count(again.path) > 0 as is_redone
    from replies
    inner join edited on edited.turn_id = replies.turn_id
    left join edited as again on again.turn_id = replies.reply_turn_id and again.path = edited.path
    group by replies.turn_id
),

-- Any long turn wastes a few calls.
wasteful as (
    select turn_id, count(waste) as wasted_calls
    from tool_calls
    group by turn_id
    having count(waste) >= 3 and 10 * count(waste) >= count(*)
),

unkept as (
    select turn_id, lines_written from turn_kept where not is_kept
)

select
    facts.session_id, facts.root_session_id, facts.turn_id, facts.started_at, facts.model, facts.agent,
    facts.agent_version, facts.effort, facts.project, facts.user_id, facts.task_type, facts.run_id,
    replies.reply_turn_id, replies.reply_kind, replies.is_repeated, edits.is_redone,
    edits.turn_id is not null as has_edits,
    wasteful.wasted_calls,
    unkept.turn_id is not null as is_unkept,
    unkept.lines_written
from turn_facts as facts
left join replies on replies.turn_id = facts.turn_id
left join edits on edits.turn_id = facts.turn_id
left join wasteful on wasteful.turn_id = facts.turn_id
left join unkept on unkept.turn_id = facts.turn_id
where (replies.turn_id is not null) or (wasteful.turn_id is not null) or (unkept.turn_id is not null)
