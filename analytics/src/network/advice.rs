//! Which recovery paths are clearly better than a model's habit, and the sentence that teaches each.
//!
//! Every failure compared here was retried, and its path is what came before the retry. So the path
//! says nothing of the outcome by construction.

use std::collections::BTreeMap;

use itertools::Itertools;
use statrs::distribution::{DiscreteCDF, Hypergeometric};

use super::failure::{Failure, Situation};
use crate::{Record, record};

/// On each side of a comparison.
const FEWEST_SESSIONS: u64 = 5;
/// The chance of any proposal in one answer, when no path is better.
const LEVEL: f64 = 0.05;
/// Over the model's rate on all paths. A model that nearly always takes the best one needs no advice.
const LEAST_GAIN: f64 = 0.1;

#[derive(Clone, Copy, Default)]
struct Aggregate {
    recovered: u64,
    sessions: u64,
}

impl Aggregate {
    fn add(self, is_recovered: bool) -> Self {
        Self { recovered: self.recovered + u64::from(is_recovered), sessions: self.sessions + 1 }
    }

    fn rate(self) -> f64 {
        self.recovered as f64 / self.sessions as f64
    }
}

struct Comparison<'a> {
    detour: &'a str,
    path: Aggregate,
    /// All paths, this one included.
    usual: Aggregate,
}

impl Comparison<'_> {
    /// Fisher's exact test, one-sided, of this path against the others.
    fn p_value(&self) -> f64 {
        let by_chance = Hypergeometric::new(self.usual.sessions, self.usual.recovered, self.path.sessions);
        by_chance.ok().zip(self.path.recovered.checked_sub(1)).map_or(1.0, |(by_chance, fewer)| by_chance.sf(fewer))
    }
}

/// Each session counts once, by its first failure with a known outcome: its later ones share its causes.
fn comparisons<'a>(failures: &[&'a Failure]) -> Vec<Comparison<'a>> {
    let judged = failures
        .iter()
        .filter_map(|failure| Some((&failure.root_session_id, failure.detour.as_deref()?, failure.is_recovered?)));
    let (mut usual, mut paths) = (Aggregate::default(), BTreeMap::<&str, Aggregate>::new());
    for (_, detour, is_recovered) in judged.unique_by(|(session, ..)| *session) {
        usual = usual.add(is_recovered);
        let path = paths.entry(detour).or_default();
        *path = path.add(is_recovered);
    }
    // A model retries at once where the mistake is plain, so that path's success is no lesson.
    paths.remove("");
    paths.retain(|_, path| path.sessions.min(usual.sessions - path.sessions) >= FEWEST_SESSIONS);
    paths.into_iter().map(|(detour, path)| Comparison { detour, path, usual }).collect()
}

/// At most one proposal a situation, and the number of paths that were tested.
pub(super) fn propose(situations: &BTreeMap<&Situation, Vec<&Failure>>) -> (Vec<Record>, usize) {
    let compared = situations.iter().map(|(situation, failures)| (situation, comparisons(failures))).collect_vec();
    let tests: usize = compared.iter().map(|(_, comparisons)| comparisons.len()).sum();
    let proposals = compared.iter().filter_map(|(situation, comparisons)| {
        let (p_value, Comparison { detour, path, usual }) = comparisons
            .iter()
            .filter(|found| found.path.rate() - found.usual.rate() >= LEAST_GAIN - f64::EPSILON)
            .map(|found| (found.p_value() * tests as f64, found))
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .filter(|(p_value, _)| *p_value <= LEVEL)?;
        let evidence = record! {
            "sentence": sentence(situation.error_class.as_deref(), detour),
            "success_rate": path.rate(),
            "sessions": path.sessions,
            "usual_rate": usual.rate(),
            "usual_sessions": usual.sessions,
            "p_value": p_value,
        };
        Some(situation.with_path(Some(detour)).into_iter().chain(evidence).collect())
    });
    (proposals.collect(), tests)
}

fn sentence(error_class: Option<&str>, detour: &str) -> String {
    let cause = match error_class.unwrap_or_default() {
        "bad_arguments" => " because its arguments are invalid",
        "unknown_tool" => " because the tool is unknown",
        "edit_mismatch" => " because the text to replace does not match",
        "not_read" => " because the file has not been read",
        "not_found" => " because something was not found",
        "nonzero_exit" => " with a non-zero exit code",
        "stale_file" => " because the file has changed",
        "too_large" => " because the content is too large",
        "timeout" => " by timing out",
        "service_error" => " with an error from the service",
        _ => "",
    };
    let mut steps = detour.split(", ").map(|kind| match kind {
        "read" => "read the relevant file",
        "search" => "search the code",
        "list" => "list the folder",
        "edit" => "edit the file at fault",
        "write" => "write the file that is needed",
        "shell" => "run a command to find the cause",
        "web" => "look it up on the web",
        "mcp" => "consult an MCP tool",
        "skill" => "load the relevant skill",
        "subagent" => "ask a sub-agent",
        _ => "use another tool",
    });
    format!("If this tool fails{cause}, {} before you call it again.", steps.join(", then "))
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    fn situation(model: usize) -> Situation {
        let [agent, tool, kind] = ["claude-code", "Edit", "edit"].map(str::to_owned);
        Situation { model: Some(model.to_string()), agent, tool, kind, error_class: None }
    }

    fn failure(model: usize, session: usize, detour: &str, is_recovered: bool) -> Failure {
        Failure {
            situation: situation(model),
            root_session_id: session.to_string(),
            seq: 0,
            detour: Some(detour.to_owned()),
            is_recovered: Some(is_recovered),
            recovery_tokens: None,
        }
    }

    fn proposals(failures: &[Failure]) -> Vec<Record> {
        propose(&failures.iter().into_group_map_by(|failure| &failure.situation).into_iter().collect()).0
    }

    /// Each part is a path, its sessions that recovered, and all its sessions.
    fn sessions(parts: &[(&str, usize, usize)]) -> Vec<Failure> {
        let outcomes =
            parts.iter().flat_map(|&(detour, recovered, all)| (0..all).map(move |n| (detour, n < recovered)));
        outcomes.enumerate().map(|(session, (detour, is_ok))| failure(0, session, detour, is_ok)).collect()
    }

    #[test]
    fn the_p_value_is_fishers_times_the_paths_tested() {
        // Of 15 sessions 5 recover. That all 5 are on one given path has a chance of 1 in C(15, 5).
        let found = proposals(&sessions(&[("read", 5, 5), ("search", 0, 5), ("", 0, 5)]));
        assert_eq!((found.len(), &found[0]["path"]), (1, &"edit fails, read, edit".into()));
        assert!((found[0]["p_value"].as_f64().unwrap() - 2.0 / 3003.0).abs() < 1e-9);
    }

    #[test]
    fn thousands_of_sessions_still_give_a_p_value() {
        assert_eq!(proposals(&sessions(&[("read", 2700, 3000), ("", 1500, 3000)])).len(), 1);
    }

    #[test]
    fn a_good_habit_and_a_direct_retry_get_no_proposal() {
        assert!(proposals(&sessions(&[("read", 95, 95), ("", 0, 5)])).is_empty());
        assert!(proposals(&sessions(&[("read", 0, 20), ("", 20, 20)])).is_empty());
    }

    #[test]
    fn paths_that_do_not_matter_seldom_get_a_proposal() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let is_fooled = |_: &u32| {
            let mut failures = Vec::new();
            for session in 0..200 {
                // A session keeps to one path and one outcome, which fools a test that counts calls.
                let (detour, is_ok) = (["", "read", "search"][random.random_range(0..3)], random.random_bool(0.6));
                failures.extend((0..5).map(|_| failure(session % 4, session, detour, is_ok)));
            }
            !proposals(&failures).is_empty()
        };
        let fooled = (0..400).filter(is_fooled).count();
        assert!(fooled <= 20, "{fooled} of 400");
    }
}
