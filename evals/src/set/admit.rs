//! Gives a new case its id and its side of the split, and keeps duplicates out.

use itertools::Itertools;
use xxhash_rust::xxh3::xxh3_64;

use super::{Case, EvalSet, Split, Words};
use crate::Result;

const BLIND_ONE_IN: u64 = 5;

#[derive(Debug, PartialEq)]
pub(crate) enum Admission {
    Added(String),
    Present(String),
    Refused(String),
}

impl EvalSet {
    /// A case's side is written down with it, so no later case or edit moves it.
    pub(crate) fn admit(&mut self, mut case: Case) -> Result<Admission> {
        case.id = id_of(&case);
        if let Some(twin) = self.cases.iter().find(|old| is_same(old, &case)) {
            return Ok(Admission::Present(twin.id.clone()));
        }
        let words = Words::of(&case.request());
        let alike = self.cases.iter().filter(|old| Words::of(&old.request()).is_near(&words));
        case.split = match alike.unique_by(|old| old.split).collect_vec()[..] {
            [] if words.hash().is_multiple_of(BLIND_ONE_IN) => Split::Blind,
            [] => Split::Open,
            [only] => only.split,
            [one, other, ..] => {
                return Ok(Admission::Refused(format!(
                    "it is nearly the same as {} and {}, of which one is blind and one is open",
                    one.id, other.id
                )));
            }
        };
        self.push(&case)?;
        Ok(Admission::Added(case.id))
    }
}

fn task_of(case: &Case) -> String {
    case.request().to_lowercase().split_whitespace().join(" ")
}

/// Two people who add the same task get the same id.
fn id_of(case: &Case) -> String {
    let place = case.source.other.get("project").and_then(|name| name.as_str()).or(case.repository.as_deref());
    let content = [&task_of(case), place.unwrap_or_default(), case.commit.as_deref().unwrap_or_default()].join("\0");
    format!("c{:012x}", xxh3_64(content.as_bytes()) >> 16)
}

/// The source still tells a case whose prompt or id a person has rewritten. Several turns can land in one commit.
fn is_same(old: &Case, new: &Case) -> bool {
    let both = |field: fn(&Case) -> &Option<String>| field(old).is_some() && field(old) == field(new);
    old.id == new.id
        || both(|case| &case.source.turn_id)
        || (both(|case| &case.source.commit) && new.source.turn_id.is_none())
        || (both(|case| &case.commit) && task_of(old) == task_of(new))
}
