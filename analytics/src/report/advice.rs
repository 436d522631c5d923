//! The advice of the latest weeks, as far as it can be passed on: without anybody's words, names or paths.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::Range;

use chrono::DateTime;
use itertools::Itertools;
use serde::Deserialize;
use serde_json::json;
use tracewheel_store::Segment;

use super::subject::Subject;
use super::wrap::wrapped;
use crate::view::Parameters;
use crate::words::{counted, dollars};
use crate::{AdviceOptions, Result, View, Week};

const ITEMS_TOLD: usize = 3;
const WEEKS: u64 = 4;
/// What is known to cost less in a week is not worth a line.
const LEAST_USD: f64 = 0.1;
/// Advice reads the logs' text, which takes far longer than sums do. No further segment is begun past this.
const MOST_BYTES: u64 = 64 << 20;

/// A row of [`View::advice`].
#[derive(Deserialize)]
struct Item {
    id: String,
    kind: String,
    project: Option<String>,
    title: String,
    proposal: String,
    target: String,
    status: String,
    sessions: u64,
    weekly_usd: Option<f64>,
    last_seen_at: Option<String>,
}

/// The words of the users' names, in lower case.
struct People(HashSet<String>);

impl View {
    pub(super) async fn advice_lines(&self, subject: &Subject, week: Week) -> Result<Vec<String>> {
        let (first, own) = (week.earlier(WEEKS - 1), week.span(self.settings.timezone));
        let span = first.span(self.settings.timezone).start..own.end;
        let (segments, is_whole) = latest(&self.snapshot.manifest.segments, &span);
        if segments.is_empty() || self.settings.scope.is_metrics_only {
            return Ok(Vec::new());
        }
        let (recent, slice) = (self.of_segments(segments)?, subject.weeks(first, week));
        let options = AdviceOptions { limit: usize::MAX, ..AdviceOptions::default() };
        let found = Box::pin(recent.advice(&slice, &options)).await?;
        let users = recent.answer("select distinct user_id from sessions", &Parameters::default()).await?;
        let people = People(users.texts("user_id").flat_map(words).collect());
        let items: Vec<Item> = serde_json::from_value(json!(found.rows))?;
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

    /// Advice puts a log's sentences in quotation marks, and names from a log in backticks.
    fn is_harmless(&self, text: &str) -> bool {
        !text.contains('“') && text.split('`').skip(1).step_by(2).all(|name| self.is_plain(name))
    }
}

impl Item {
    fn last_seen_ms(&self) -> Option<i64> {
        Some(DateTime::parse_from_rfc3339(self.last_seen_at.as_deref()?).ok()?.timestamp_millis())
    }

    /// Whether it is about this team, and not a line that nearly every team gets.
    fn is_specific(&self, people: &People) -> bool {
        let names_something = |text: &str| text.contains('`') && people.is_harmless(text);
        self.kind == "correction" || names_something(&self.title) || names_something(&self.proposal)
    }

    /// The remedy where it is new, harmless and short, and otherwise the trouble.
    fn line(&self, people: &People, is_project_told: bool, is_whole: bool) -> String {
        let project = self.project.as_deref().filter(|name| is_project_told && people.is_plain(name));
        let place = project.map(|name| format!(" in {name}")).unwrap_or_default();
        let sessions = counted(self.sessions, "recent session");
        let size = match self.weekly_usd {
            _ if !is_whole => format!("at least {sessions}"),
            Some(usd) => format!("{sessions}, about {} a week", dollars(usd)),
            None => sessions,
        };
        let whom = if self.target == "instructions" { "agents" } else { "team" };
        let remedy = format!("Tell the {whom}{place} ({size}; advice {}): {}", self.id, self.proposal);
        if self.status == "new" && people.is_harmless(&self.proposal) && wrapped(&remedy).len() <= 2 {
            return remedy;
        }
        format!("{}{place} ({size}; advice {}).", self.title, self.id)
    }
}

/// `items` has the dearest first. Only what still happened in the week that begins at `start_ms` is told.
fn lines(items: &[Item], people: &People, start_ms: i64, is_whole: bool) -> Vec<String> {
    let is_project_told = !items.iter().map(|item| &item.project).all_equal();
    let fit = items.iter().filter(|item| item.last_seen_ms() >= Some(start_ms) && people.is_harmless(&item.title));
    let fit = fit.filter(|item| item.weekly_usd.is_none_or(|usd| usd >= LEAST_USD));
    let ranked = fit.sorted_by_key(|item| !item.is_specific(people)).unique_by(|item| item.title.clone());
    ranked.take(ITEMS_TOLD).map(|item| item.line(people, is_project_told, is_whole)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn item(id: &str, title: &str, proposal: &str) -> Item {
        let row = json!({
            "id": id, "kind": "failure", "title": title, "proposal": proposal, "target": "instructions", "status": "new",
            "sessions": 4, "weekly_usd": 2.5, "last_seen_at": "1970-01-01T00:00:01Z",
        });
        serde_json::from_value(row).unwrap()
    }

    #[test]
    fn a_teams_own_rule_comes_first_and_nobody_is_named_or_quoted() {
        let items = [
            item("a", "Large files are read whole", "Search `notes/bob/plan.py` first."),
            item("b", "People keep saying: “Ask Bob first”", "Ask Bob first."),
            item("c", "`ana-tools` is not found", "Install it."),
            Item { last_seen_at: Some("1970-01-01T00:00:00Z".to_owned()), ..item("d", "`old` fails", "Mend `old`.") },
            item("e", "Modules are missing", "Run `bun install` first."),
        ];
        let people = People(words("Ana@example.com").into_iter().collect());
        assert_eq!(
            lines(&items, &people, 1000, true),
            [
                "Tell the agents (4 recent sessions, about $2.50 a week; advice e): Run `bun install` first.",
                "Large files are read whole (4 recent sessions, about $2.50 a week; advice a).",
            ]
        );
        assert!(lines(&items, &people, 1000, false)[0].contains("(at least 4 recent sessions; advice e)"));
    }
}
