//! What was spent and what of it was wasted, by any grouping. The groups add up to the total.

use itertools::Itertools;
use serde_json::{Value, json};
use tracewheel_queries::views;

use crate::divided::{Divided, Division};
use crate::slice::{self, Dimension, Grouping, Selection};
use crate::{Answer, Record, Result, Slice, View, record, words};

/// What the command and its route group by unless the user says.
pub const SPEND_GROUPS: &str = "month,model";

const FIGURES: [&str; 15] = [
    "usd",
    "estimated_usd",
    "responses",
    "input_tokens",
    "cache_read_tokens",
    "cache_write_tokens",
    "output_tokens",
    "unpriced_responses",
    "unpriced_tokens",
    "absent_subagents",
    "cache_rebuild_usd",
    "invalid_call_usd",
    "pushback_usd",
    "unkept_usd",
    "waste_usd",
];
/// The figures that are 0, and not unknown, where there is no response.
const COUNTS: [&str; 4] = ["responses", "unpriced_responses", "unpriced_tokens", "absent_subagents"];

/// Each kind of waste, and what it takes to know it.
const WASTES: [(&str, &str); 4] = [
    ("cache_rebuild_usd", "a cache count in the log, and a price for cache reads"),
    ("invalid_call_usd", "a log that shows refused calls, results, and the response that asked for each"),
    ("pushback_usd", "the text of a person's prompts"),
    ("unkept_usd", "a turn with edits whose fate `outcomes git` has settled"),
];
/// A kind of waste that is known for this share of the spend needs no warning.
const NEARLY_ALL: f64 = 0.99;

impl View {
    /// With nothing in `by` there is one row, of the totals.
    pub async fn spend(&self, by: &[String], slice: &Slice) -> Result<Answer> {
        let selection = Selection::new(self, "select * from response_spend", slice).await?;
        let dimensions = selection.dimensions(by)?.into_iter().map(Dimension::without_overlap).collect_vec();
        let (divided, mut grouped) = (self.divided(&selection, &dimensions, Division::Portions)?, selection.clone());
        let sql = query(&mut grouped, &dimensions);
        let mut sums = divided.rows(&sql, &grouped.parameters, dimensions.len()).await?;
        sums.iter_mut().for_each(withhold_unshown);
        put_dearest_first(&mut sums, &dimensions);

        let summary = summary(&sums);
        let rows = table(&dimensions, &sums, &summary["usd"]);
        let mut answer = Answer { summary, ..rows };
        if answer.summary["responses"] == 0 {
            answer.warnings.push("There are no responses here.".to_owned());
        } else if answer.summary["unpriced_responses"] != 0 || total(&sums, "warned_responses") != 0 {
            answer.warnings = price_warnings(&divided, &selection).await?;
        }
        answer.warnings.extend(gaps(&answer.summary));
        Ok(answer)
    }
}

/// Each reason why a price is missing or off, with the number of responses that it holds for.
async fn price_warnings(divided: &Divided, selection: &Selection<'_>) -> Result<Vec<String>> {
    let sql = format!(
        "select coalesce(rows.warning, 'A response without token counts is unpriced') as reason, count(*) as responses
        {} and (rows.usd is null or rows.warning is not null)
        group by 1",
        selection.clauses()
    );
    let reasons = divided.rows(&sql, &selection.parameters, 1).await?;
    let sentence = |row: &Record| {
        let responses = words::whole(row["responses"].as_f64().unwrap_or_default());
        format!("{} (responses: {responses}).", row["reason"].as_str().unwrap_or_default())
    };
    Ok(reasons.iter().map(sentence).collect())
}

fn query(selection: &mut Selection, dimensions: &[Dimension]) -> String {
    let Grouping { keys, names, labels } = selection.group_by(dimensions, slice::label);
    let group_by = names.strip_suffix(", ").map(|names| format!("group by {names}")).unwrap_or_default();
    let responses = format!("(select {keys} rows.* {}) {group_by}", selection.clauses());
    views::SPEND.replace("$labels", &labels).replace("$responses", &responses)
}

/// Finding no waste in under half of a group's spend does not show that there was none.
fn withhold_unshown(sums: &mut Record) {
    for name in WASTES.map(|(name, _)| name).into_iter().chain(["waste_usd"]) {
        let (basis, usd) = (sums[&format!("{name}_basis")].as_f64(), sums["usd"].as_f64());
        let is_found = sums[name].as_f64().is_some_and(|waste| waste > 0.0);
        let is_mostly_known = basis.zip(usd).is_some_and(|(basis, usd)| 2.0 * basis >= usd);
        if !is_found && !is_mostly_known {
            sums[name] = Value::Null;
        }
    }
}

/// The groups are in the order of their labels. Times stay in theirs, and within them the dearest group comes first.
fn put_dearest_first(sums: &mut [Record], dimensions: &[Dimension]) {
    let after_times = dimensions.iter().rposition(Dimension::is_time).map_or(0, |last| last + 1);
    let usd = |row: &Record| row["usd"].as_f64().unwrap_or(f64::NEG_INFINITY);
    for groups in sums.chunk_by_mut(|a, b| a.values().take(after_times).eq(b.values().take(after_times))) {
        groups.sort_by(|a, b| usd(b).total_cmp(&usd(a)));
    }
}

/// The query gives the labels first. `share` is of the whole spend, and `waste_share` of the group's own.
fn table(dimensions: &[Dimension], sums: &[Record], whole: &Value) -> Answer {
    let row = |sums: &Record| {
        let labels = sums.values().take(dimensions.len()).cloned();
        let shares = [share(&sums["usd"], whole), share(&sums["waste_usd"], &sums["usd"])];
        labels.chain(FIGURES.map(|name| sums[name].clone())).chain(shares).collect_vec()
    };
    let labels = dimensions.iter().map(|dimension| &*dimension.name);
    Answer::table(labels.chain(FIGURES).chain(["share", "waste_share"]), sums.iter().map(row))
}

fn summary(sums: &[Record]) -> Record {
    let whole = total(sums, "usd");
    let basis = |name: &str| total(sums, &format!("{name}_basis"));
    let waste = |name: &str| {
        let usd = figure(sums, name);
        record! {"kind": name, "usd": usd, "share": share(&usd, &whole), "known_share": share(&basis(name), &whole)}
    };
    let mut summary = record! {"total_usd": whole};
    summary.extend(FIGURES.map(|name| (name.to_owned(), figure(sums, name))));
    summary.extend(record! {
        "waste_share": share(&figure(sums, "waste_usd"), &whole),
        "waste_basis_usd": Record::from_iter(WASTES.map(|(name, _)| (name.to_owned(), basis(name)))),
        "wastes": WASTES.map(|(name, _)| waste(name)),
    });
    summary
}

/// A total that is the same by any grouping. As in a group, finding no waste in under half of the spend shows nothing.
fn figure(sums: &[Record], name: &str) -> Value {
    let sum = total(sums, name);
    let is_waste = name == "waste_usd" || WASTES.iter().any(|(kind, _)| *kind == name);
    let dollars = |name: &str| total(sums, name).as_f64().unwrap_or_default();
    if is_waste && sum.as_f64() == Some(0.0) && 2.0 * dollars(&format!("{name}_basis")) < dollars("usd") {
        return Value::Null;
    }
    sum
}

fn share(part: &Value, whole: &Value) -> Value {
    json!(part.as_f64().zip(whole.as_f64().filter(|whole| *whole > 0.0)).map(|(part, whole)| part / whole))
}

/// The sum of the known values in a column, as SQL would give it.
fn total(rows: &[Record], name: &str) -> Value {
    let known = rows.iter().map(|row| &row[name]).filter(|value| !value.is_null()).collect_vec();
    if known.is_empty() && !COUNTS.contains(&name) {
        return Value::Null;
    }
    match known.iter().copied().map(Value::as_i64).collect::<Option<Vec<i64>>>() {
        Some(counts) => json!(counts.into_iter().fold(0, i64::saturating_add)),
        None => json!(known.into_iter().filter_map(Value::as_f64).sum::<f64>()),
    }
}

/// What the totals are known to lack.
fn gaps(summary: &Record) -> Vec<String> {
    let mut gaps = Vec::new();
    if let Some(absent @ 1..) = summary["absent_subagents"].as_u64() {
        gaps.push(format!("A sub-agent left no log, so its cost is missing (sub-agents: {absent})."));
    }
    let Some(whole) = summary["total_usd"].as_f64() else { return gaps };
    for (name, needs) in WASTES {
        match summary["waste_basis_usd"][name].as_f64() {
            None => gaps.push(format!("{name} is unknown. It takes {needs}.")),
            Some(basis) if basis < NEARLY_ALL * whole => {
                let percent = (100.0 * basis / whole).floor();
                gaps.push(format!("{name} is known for {percent}% of the spend. It takes {needs}."));
            }
            Some(_) => {}
        }
    }
    gaps
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_waste_in_a_small_group_says_nothing_of_the_whole() {
        let unkept = |found: f64, traced: f64| {
            let known = record! {"usd": traced, "unkept_usd": found, "unkept_usd_basis": traced};
            let rest = record! {"usd": 10.0, "unkept_usd": Value::Null, "unkept_usd_basis": Value::Null};
            figure(&[known, rest], "unkept_usd").as_f64()
        };
        assert_eq!([unkept(0.0, 9.0), unkept(0.0, 10.0), unkept(2.0, 9.0)], [None, Some(0.0), Some(2.0)]);
    }
}
