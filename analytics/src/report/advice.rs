//! The advice of the latest weeks, as far as it can be passed on: without anybody's words, names or paths.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::Range;

use itertools::Itertools;
use tracewheel_store::Segment;

use super::line::Line;
use super::subject::Subject;
use super::wrap::wrapped;
use crate::advice::{Advised, Phrase};
use crate::view::Parameters;
use crate::words::{counted, dollars};
use crate::{Result, View, Week};

const ITEMS_TOLD: usize = 3;
/// The report's own week, and those before it.
pub(super) const WEEKS: u64 = 4;
/// What is known to cost less in a week is not worth a line.
const LEAST_USD: f64 = 0.1;
/// Advice reads the logs' text, which takes far longer than sums do. No further segment is begun past this.
const MOST_BYTES: u64 = 64 << 20;

/// The words of the users' names, in lower case.
struct People(HashSet<String>);

impl View {
    pub(super) async fn advice_lines(&self, subject: &Subject, week: Week) -> Result<Vec<Line>> {
        let (first, own) = (week.earlier(WEEKS - 1), week.span(self.settings.timezone));
        let span = first.span(self.settings.timezone).start..own.end;
        let (segments, is_whole) = latest(&self.snapshot.manifest.segments, &span);
        if segments.is_empty() || self.settings.scope.is_metrics_only {
            return Ok(Vec::new());
        }
        let (recent, slice) = (self.of_segments(segments)?, subject.weeks(first, week));
        let items = Box::pin(recent.advised(&slice)).await?;
        let users = recent.answer("select distinct user_id from sessions", &Parameters::default()).await?;
        let people = People(users.texts("user_id").flat_map(words).collect());
        Ok(lines(&items, &people, own.start, is_whole))
    }
}

/// The segments to read for a span of time, and whether they are all that reach into it.
fn latest(all: &[Segment], span: &Range<i64>) -> (Vec<Segment>, bool) {
    let (mut chosen, mut bytes) = (Vec::new(), 0);
    let reaching = all.iter().filter(|segment| segment.may_reach(span));
    for segment in reaching.sorted_by_key(|segment| Reverse(segment.span.map(|(_, last)| last))) {
        if bytes >= MOST_BYTES {
            return (chosen, false);
        }
        bytes += segment.bytes();
        chosen.push(segment.clone());
    }
    (chosen, true)
}

fn words(text: &str) -> Vec<String> {
    text.split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

impl People {
    /// Even a path in a repository, a branch or a command's operands can hold somebody's name.
    fn is_plain(&self, name: &str) -> bool {
        name.split(' ').count() <= 2
            && name.chars().all(|letter| letter.is_alphanumeric() || " -_.:".contains(letter))
            && words(name).iter().all(|word| !self.0.contains(word))
    }

    fn is_harmless(&self, phrase: &Phrase) -> bool {
        !phrase.is_quoting && phrase.names.iter().all(|name| self.is_plain(name))
    }
}

/// Whether it is about this team, and not a line that nearly every team gets.
fn is_specific(item: &Advised, people: &People) -> bool {
    let names_something = |phrase: &Phrase| !phrase.names.is_empty() && people.is_harmless(phrase);
    item.is_correction || names_something(&item.title) || names_something(&item.proposal)
}

/// The remedy where it is new, harmless and short, and otherwise the trouble.
fn line(item: &Advised, people: &People, is_project_told: bool, is_whole: bool) -> Line {
    let project = item.project.as_deref().filter(|name| is_project_told && people.is_plain(name));
    let place = project.map(|name| format!(" in {name}")).unwrap_or_default();
    let sessions = counted(item.sessions, "recent session");
    let size = match item.weekly_usd {
        _ if !is_whole => format!("at least {sessions}"),
        Some(usd) => format!("{sessions}, about {} a week", dollars(usd)),
        None => sessions,
    };
    let whom = if item.is_for_agents { "agents" } else { "team" };
    let remedy = format!("Tell the {whom}{place} ({size}; advice {}): {}", item.id, item.proposal.words);
    if !item.is_adopted && people.is_harmless(&item.proposal) && wrapped(&remedy).len() <= 2 {
        return Line::about(&item.id, remedy);
    }
    Line::about(&item.id, format!("{}{place} ({size}; advice {}).", item.title.words, item.id))
}

/// `items` has the dearest first. Only what still happened in the week that begins at `start_ms` is told.
fn lines(items: &[Advised], people: &People, start_ms: i64, is_whole: bool) -> Vec<Line> {
    let is_project_told = !items.iter().map(|item| &item.project).all_equal();
    let fit = items.iter().filter(|item| item.last_seen_ms >= Some(start_ms) && people.is_harmless(&item.title));
    let fit = fit.filter(|item| item.weekly_usd.is_none_or(|usd| usd >= LEAST_USD));
    let ranked = fit.sorted_by_key(|item| !is_specific(item, people)).unique_by(|item| item.title.words.clone());
    ranked.take(ITEMS_TOLD).map(|item| line(item, people, is_project_told, is_whole)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn item(id: &str, title: impl Into<Phrase>, proposal: impl Into<Phrase>) -> Advised {
        Advised {
            id: id.to_owned(),
            title: title.into(),
            proposal: proposal.into(),
            is_for_agents: true,
            sessions: 4,
            weekly_usd: Some(2.5),
            last_seen_ms: Some(1000),
            ..Advised::default()
        }
    }

    fn naming(template: &'static str, name: &str) -> Phrase {
        Phrase::of(template, &[&Phrase::name(name)])
    }

    #[test]
    fn a_teams_own_rule_comes_first_and_nobody_is_named_or_quoted() {
        let items = [
            item("a", "Large files are read whole", naming("Search {} first.", "notes/bob/plan.py")),
            item("b", Phrase::quote("Ask Bob first"), "Ask first."),
            item("c", naming("{} is not found", "ana-tools"), "Install it."),
            Advised { last_seen_ms: Some(0), ..item("d", naming("{} fails", "old"), "Mend it.") },
            item("e", "Patterns match no file", "Quote `*`."),
            item("f", "Modules are missing", naming("Run {} first.", "bun install")),
        ];
        let people = People(words("Ana@example.com").into_iter().collect());
        let told = |is_whole| lines(&items, &people, 1000, is_whole).into_iter().map(Line::printed).collect_vec();
        assert_eq!(
            told(true),
            [
                "Tell the agents (4 recent sessions, about $2.50 a week; advice f): Run `bun install` first.",
                "Large files are read whole (4 recent sessions, about $2.50 a week; advice a).",
                "Tell the agents (4 recent sessions, about $2.50 a week; advice e): Quote `*`.",
            ]
        );
        assert!(told(false)[0].contains("(at least 4 recent sessions; advice f)"));
    }
}
