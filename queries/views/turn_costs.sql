-- One turn with its sub-agents: `priced_usd`, the cost of its responses that have one, of which `estimated_usd`
-- is estimated; what that lacks, in `unpriced_responses` and `absent_subagents`; and `warnings`, one a line.
-- `cost_usd` is the same sum where only a helper model lacks a price, and null where more is missing.
with parts as (
    select
        turn_id, model, warning, responses * cost_usd as cost_usd, responses * estimated_usd as estimated_usd,
        case when cost_usd is null then responses else 0 end as unpriced
    from cost_sums
),

sums as (
    select
        facts.turn_id,
        sum(parts.cost_usd) as priced_usd,
        sum(parts.estimated_usd) as estimated_usd,
        sum(parts.unpriced) as unpriced_responses,
        bool_or(parts.unpriced > 0 and ((parts.model is not distinct from facts.model) or parts.warning is null))
            -- Some of its tokens may be in a total for the session.
            or bool_or(facts.input_tokens + facts.output_tokens is null) as has_gap,
        max(facts.absent_subagents) as absent_subagents,
        -- `string_agg` takes many times as long over many groups.
        array_to_string(
            array_sort(array_distinct(array_agg(parts.warning) filter (where parts.warning is not null))), chr(10)
        ) as warnings
    from parts
    inner join turn_facts as facts on facts.turn_id = parts.turn_id
    group by facts.turn_id
)

select
    turn_id,
    case when not has_gap and absent_subagents = 0 then priced_usd end as cost_usd,
    priced_usd,
    estimated_usd,
    unpriced_responses,
    absent_subagents,
    case
        when absent_subagents = 0 then warnings
        else concat_ws(chr(10), warnings, 'A sub-agent left no log, so the cost is unknown')
    end as warnings
from sums
