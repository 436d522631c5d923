//! The ranked advice, less what was dismissed, has worked, or is in the instructions already.

use std::cmp::Reverse;
use std::collections::HashMap;

use itertools::Itertools;
use serde::Deserialize;
use strum::VariantNames;

use super::chosen::Chosen;
use super::effect::{Effect, Verdict};
use super::item::{Advised, COLUMNS, Item, time};
use super::log::{ADVICE_LOG, AdviceLog};
use super::mine::Mined;
use super::options::{ADVICE_LISTED, AdviceOptions, InstructionLine, Instructions, Wording};
use super::pattern::{Kind, Pattern, Target};
use super::text::{excerpt, plain};
use crate::error::no_such;
use crate::{Answer, Error, Record, Result, Slice, View, record};

/// So many lint rules or wrong paths of one project are listed, so that one sort does not crowd out the rest.
const MOST_OF_A_SORT: usize = 4;
/// Habits that nearly every project has. Their repeats would fill a long list before anything specific.
const GENERAL_SORTS: [&str; 6] = ["pauses", "large_files", "large_diffs", "unread", "too_large", "glob"];
/// One session that breaks a rule may have had an old checkout.
const BREAKING_SESSIONS: usize = 2;

/// The open items, the dearest first, and what was left out of them.
struct Listing<'a> {
    items: Vec<Item<'a>>,
    crowded_out: usize,
    adopted: Vec<Record>,
    dismissed: Vec<Record>,
    already_said: Option<Vec<Record>>,
}

impl View {
    /// The rows are the proposals, the dearest first. The summary has what was `adopted`, `dismissed` and `already_said`.
    pub async fn advice(&self, slice: &Slice, options: &AdviceOptions) -> Result<Answer> {
        let kinds = kinds(&options.kinds)?;
        let (mined, chosen, log) = self.advice_inputs(slice).await?;
        Ok(answer(list(&mined, &chosen, &log, &kinds, options), &mined, &chosen, options.limit))
    }

    /// The same proposals with no limit, for the report.
    pub(crate) async fn advised(&self, slice: &Slice) -> Result<Vec<Advised>> {
        let (mined, chosen, log) = self.advice_inputs(slice).await?;
        let options = AdviceOptions::default();
        let listing = list(&mined, &chosen, &log, &[], &options);
        Ok(listing.items.iter().map(Item::advised).collect())
    }

    async fn advice_inputs(&self, slice: &Slice) -> Result<(Mined, Chosen, AdviceLog)> {
        if self.settings.scope.is_metrics_only {
            return Err(Error::Usage("advice quotes logs, so it needs a full token or the owner's key".to_owned()));
        }
        let stored = self.snapshot.manifest.settings.get(ADVICE_LOG).map(AdviceLog::deserialize);
        let log = stored.transpose()?.unwrap_or_default();
        let chosen = Chosen::of(self, slice).await?;
        Ok((Mined::of(self, true).await?, chosen, log))
    }
}

fn kinds(names: &[String]) -> Result<Vec<Kind>> {
    let kind = |name: &str| {
        name.trim().parse::<Kind>().map_err(|_| Error::Usage(no_such("kind of advice", name, Kind::VARIANTS)))
    };
    names.iter().flat_map(|names| names.split(',')).map(kind).collect()
}

fn list<'a>(
    mined: &'a Mined,
    chosen: &Chosen,
    log: &AdviceLog,
    kinds: &[Kind],
    options: &'a AdviceOptions,
) -> Listing<'a> {
    let projects = options.instructions.as_ref().map_or(&[][..], |instructions| instructions.projects.as_slice());
    let is_asked = |kind: Kind, project: &Option<String>| {
        (kinds.is_empty() || kinds.contains(&kind))
            && chosen.has_project(project)
            && (projects.is_empty() || project.as_ref().is_some_and(|name| projects.contains(name)))
    };
    let by_id: HashMap<&str, &Pattern> = mined.patterns.iter().map(|pattern| (pattern.id.as_str(), pattern)).collect();
    let (mut adopted, mut dismissed, mut continuing) = (Vec::new(), Vec::new(), Vec::new());
    let decisions = log.iter().filter(|(_, decision)| is_asked(decision.kind, &decision.project));
    for (id, decision) in decisions.sorted_by_key(|(_, decision)| Reverse(decision.at_ms)) {
        let mut row = record! {
            "id": id, "kind": decision.kind, "project": decision.project, "title": decision.title,
            "change": decision.change.as_ref().unwrap_or(&decision.proposal), "note": decision.note,
            "decided_at": time(Some(decision.at_ms)),
        };
        if decision.is_adopted {
            let effect = by_id.get(id.as_str()).map(|pattern| Effect::of(pattern, &mined.sessions, decision.at_ms));
            let effect = effect.unwrap_or_default();
            continuing.extend((effect.verdict() == Verdict::Continues).then_some(id));
            row.extend(effect.figures());
            adopted.push(row);
        } else {
            dismissed.push(row);
        }
    }

    let is_open = |id: &String| !log.contains_key(id) || continuing.contains(&id);
    let open = mined.patterns.iter().filter(|pattern| is_asked(pattern.kind, &pattern.project) && is_open(&pattern.id));
    let mut items: Vec<Item> = open.filter_map(|pattern| chosen.item(pattern)).collect();
    items.iter_mut().for_each(|item| item.is_adopted = log.contains_key(&item.pattern.id));
    let already_said = options.instructions.as_ref().map(|instructions| leave_out_said(&mut items, instructions));
    let found = items.len();
    if !options.is_all {
        thin_out(&mut items);
        if items.len() > ADVICE_LISTED {
            items = fold_general(items);
        }
    }
    let crowded_out = found - items.len();
    options.wordings.iter().for_each(|wording| reword(&mut items, wording));
    items.sort_by_cached_key(Item::rank);
    Listing { items, crowded_out, adopted, dismissed, already_said }
}

fn answer(listing: Listing, mined: &Mined, chosen: &Chosen, limit: usize) -> Answer {
    let Listing { items, crowded_out, adopted, dismissed, already_said } = listing;
    let mut answer = Answer::table(COLUMNS, items.iter().take(limit).map(Item::row));
    let sessions =
        mined.sessions.iter().filter(|session| chosen.has_session(&session.project, &session.id)).collect_vec();
    let without_text = sessions.iter().filter(|session| !session.has_text).count();
    if without_text > 0 {
        answer.warnings.push(format!(
            "{without_text} of {} sessions have no stored text, so their corrections, lint rules, errors of commands \
             and most approvals cannot be seen.",
            sessions.len()
        ));
    }
    if items.len() > limit {
        answer.warnings.push(format!("These are the first {limit} of {}.", items.len()));
    }
    answer.summary = record! {
        "total_rows": items.len(), "crowded_out": crowded_out, "sessions": sessions.len(),
        "sessions_without_text": without_text, "adopted": adopted, "dismissed": dismissed, "already_said": already_said,
    };
    answer
}

/// Returns those that it took out. A rule that is there and still broken stays.
fn leave_out_said<'a>(items: &mut Vec<Item<'a>>, instructions: &'a Instructions) -> Vec<Record> {
    let lines: Vec<(&InstructionLine, String)> =
        instructions.lines.iter().map(|line| (line, plain(&line.text))).collect();
    items.iter_mut().for_each(|item| item.look_in(&lines));
    let kept = items.extract_if(.., |item| item.said.is_some() && item.broken_sessions() < Some(BREAKING_SESSIONS));
    kept.map(|item| {
        let place = item.said.map(|line| &line.place);
        record! {"id": item.pattern.id, "title": item.proposal.title.words, "said_in": place}
    })
    .collect()
}

/// Keeps the most widespread of each sort of failure.
fn thin_out(items: &mut Vec<Item>) {
    items.sort_by_cached_key(|item| (Reverse(item.sessions()), item.rank()));
    let mut listed: HashMap<(Option<String>, &str), usize> = HashMap::new();
    items.retain(|item| {
        let count = listed.entry((item.pattern.project.clone(), item.pattern.sort)).or_default();
        *count += 1;
        item.pattern.kind != Kind::Failure || *count <= MOST_OF_A_SORT
    });
}

/// Keeps each general habit for the project where it costs most.
fn fold_general(mut items: Vec<Item<'_>>) -> Vec<Item<'_>> {
    items.sort_by_cached_key(Item::rank);
    let mut kept: Vec<Item> = Vec::new();
    let mut places: HashMap<&str, usize> = HashMap::new();
    for item in items {
        let pattern = item.pattern;
        let place = if GENERAL_SORTS.contains(&pattern.sort) {
            *places.entry(pattern.sort).or_insert(kept.len())
        } else {
            kept.len()
        };
        match kept.get_mut(place) {
            Some(first) => first.also_in.extend(pattern.project.as_deref()),
            None => kept.push(item),
        }
    }
    kept
}

/// A model words only lines for the instructions, and merges only those of one project and kind.
fn reword(items: &mut Vec<Item>, wording: &Wording) {
    let is_named = |item: &Item| {
        wording.ids.contains(&item.pattern.id)
            && item.proposal.target == Target::Instructions
            && item.model_line.is_none()
            && item.said.is_none()
    };
    let mut named = items.extract_if(.., |item| is_named(&*item)).collect_vec();
    named.sort_by_cached_key(Item::rank);
    let is_one = named.iter().map(|item| (&item.pattern.project, item.pattern.kind)).all_equal();
    if !is_one || named.is_empty() {
        return items.append(&mut named);
    }
    let mut first = named.remove(0);
    for other in named {
        first.merged_ids.push(other.pattern.id.as_str());
        first.hits.extend(other.hits);
    }
    first.model_line = Some(excerpt(&wording.line));
    items.push(first);
}
