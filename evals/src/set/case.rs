//! One line of an eval set. People write these too, so only `id` and `prompt` must be there.

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use tracewheel_analytics::Record;

use super::taken::if_it_fits;
use super::{Assertion, Cause, Difficulty, Split, Verified};

/// What stands in place of a secret, and of a mail address.
pub(crate) const SECRET_MARK: &str = "[masked]";
pub(crate) const MAIL_MARK: &str = "[mail]";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Case {
    /// Safe as a folder's name. An ingested run joins back by `sessions.case_id`.
    pub id: String,
    pub prompt: String,
    /// Oldest first.
    #[serde(default, deserialize_with = "or_default")]
    pub earlier_prompts: Vec<String>,
    /// Signatures that the hidden tests need. The agent is shown them with the prompt.
    #[serde(default, deserialize_with = "if_it_fits", skip_serializing_if = "Vec::is_empty")]
    pub interface: Vec<String>,
    /// A remote address or a folder.
    pub repository: Option<String>,
    /// Where the work starts.
    pub commit: Option<String>,
    /// A shell command that installs dependencies. It runs once for a commit, at the repository's root.
    #[serde(default, deserialize_with = "if_it_fits", skip_serializing_if = "Option::is_none")]
    pub setup: Option<String>,
    /// A shell command that exits with 0 at the repository's root when the work is right.
    pub check: Option<String>,
    /// What an agent must and must not do.
    #[serde(default, deserialize_with = "if_it_fits", skip_serializing_if = "Vec::is_empty")]
    pub assertions: Vec<Assertion>,
    /// What the judge holds a trial to.
    #[serde(default, deserialize_with = "if_it_fits", skip_serializing_if = "Option::is_none")]
    pub rubric: Option<String>,
    /// What a good result is, in words.
    pub expected: Option<String>,
    #[serde(default, deserialize_with = "or_default")]
    pub expected_calls: Vec<ExpectedCall>,
    /// A stamp of the check that `expected_calls` go with. The set keeps it up to date.
    #[serde(default, deserialize_with = "if_it_fits", skip_serializing_if = "Option::is_none")]
    pub expected_calls_for: Option<String>,
    pub task_type: Option<String>,
    pub difficulty: Option<Difficulty>,
    pub cause: Option<Cause>,
    /// What went wrong before.
    #[serde(default, deserialize_with = "or_default")]
    pub pitfalls: Vec<String>,
    #[serde(default, deserialize_with = "or_default")]
    pub split: Split,
    #[serde(default, deserialize_with = "or_default")]
    pub source: Source,
    /// A day, as `2026-11-09`.
    pub added_at: Option<String>,
    /// The fields that the source could not supply.
    #[serde(default, deserialize_with = "or_default")]
    pub needs_person: Vec<String>,
    /// The fields in which something was masked, so that the task may no longer be the one that was done.
    #[serde(default, deserialize_with = "if_it_fits", skip_serializing_if = "Vec::is_empty")]
    pub masked: Vec<String>,
    /// Why the case may be unfair.
    #[serde(default, deserialize_with = "if_it_fits", skip_serializing_if = "Vec::is_empty")]
    pub flags: Vec<String>,
    /// What `cases verify` found. It and the next three are dropped when what they rest on changes.
    #[serde(default, deserialize_with = "if_it_fits", skip_serializing_if = "Option::is_none")]
    pub verified: Option<Verified>,
    /// The end of the output that shows it.
    #[serde(default, deserialize_with = "if_it_fits", skip_serializing_if = "Option::is_none")]
    pub verified_output: Option<String>,
    /// The check, cut down to the tests that the reference makes pass. It runs in the check's place.
    #[serde(default, deserialize_with = "if_it_fits", skip_serializing_if = "Option::is_none")]
    pub narrowed_check: Option<String>,
    /// A stamp of all that the verdict rests on.
    #[serde(default, deserialize_with = "if_it_fits", skip_serializing_if = "Option::is_none")]
    pub verified_for: Option<String>,
    /// A git patch that is applied on the commit before the agent starts.
    #[serde(default, deserialize_with = "if_it_fits", skip_serializing_if = "Option::is_none")]
    pub start_patch: Option<String>,
    /// A git patch from the start to the right result. It outranks `source.commit` and `reference_diff`.
    #[serde(default, deserialize_with = "if_it_fits", skip_serializing_if = "Option::is_none")]
    pub reference_patch: Option<String>,
    /// The change that was merged, for a case from a commit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reference_diff: Option<String>,
    /// The hidden tests: files that are put in place as the reference has them, before the check runs.
    #[serde(default, deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
    pub tests: Vec<String>,
    #[serde(default, deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
    pub modules: Vec<String>,
    /// The fields above under whose names the line has a value of a person's own. They count as empty.
    #[serde(skip)]
    pub taken_fields: Vec<String>,
    /// Fields of people's own.
    #[serde(flatten)]
    pub other: Record,
}

/// A call that a good run makes. A part that is null matches anything.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ExpectedCall {
    pub tool: Option<String>,
    pub kind: Option<String>,
    /// A file's path is relative to the repository.
    pub target: Option<String>,
    pub arguments: Option<Value>,
}

/// Where a case came from: a turn, or a merged commit.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub session_id: Option<String>,
    pub turn_id: Option<String>,
    /// The commit that holds the right result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// Such as the agent, the model and the time.
    #[serde(flatten)]
    pub other: Record,
}

fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(from: D) -> Result<T, D::Error> {
    Ok(Option::deserialize(from)?.unwrap_or_default())
}

impl Case {
    /// All that an agent is told, as one text.
    pub fn instruction(&self) -> String {
        if self.interface.is_empty() {
            return self.request();
        }
        format!("{}\n\nThe tests will use these names:\n\n{}", self.request(), self.interface.join("\n"))
    }

    /// What the person asked for.
    pub(crate) fn request(&self) -> String {
        if self.earlier_prompts.is_empty() {
            return self.prompt.clone();
        }
        let earlier = self.earlier_prompts.join("\n\n");
        format!("Earlier requests in this conversation:\n\n{earlier}\n\nThe request now:\n\n{}", self.prompt)
    }

    /// The command that decides a trial.
    pub fn check_to_run(&self) -> Option<&str> {
        self.narrowed_check.as_deref().or(self.check.as_deref())
    }

    /// Whether anything can tell a good trial from a bad one.
    pub(crate) fn is_gradable(&self) -> bool {
        self.check.is_some() || !self.assertions.is_empty() || self.rubric.is_some()
    }

    pub fn is_verified(&self) -> bool {
        self.verified == Some(Verified::Yes)
    }

    /// The fields that a case should have and this one lacks.
    pub(crate) fn empty_fields(&self) -> Vec<String> {
        let is_from_turn = self.source.turn_id.is_some();
        let fields = [
            ("repository", self.repository.is_none()),
            ("commit", self.commit.is_none()),
            ("check", !self.is_gradable()),
            ("expected", self.expected.is_none()),
            ("difficulty", self.difficulty.is_none()),
            ("cause", is_from_turn && self.cause.is_none_or(|cause| cause == Cause::Unclear)),
        ];
        fields.into_iter().filter(|(_, is_empty)| *is_empty).map(|(name, _)| name.to_owned()).collect()
    }

    /// Those of `needs_person` that nobody has filled in since.
    pub fn still_needed(&self) -> Vec<String> {
        self.empty_fields().into_iter().filter(|field| self.needs_person.contains(field)).collect()
    }

    /// It goes by the text and not by `masked`, so that it follows a person's edits.
    pub fn masked_fields(&self) -> Vec<String> {
        let patterns: Vec<String> = self.assertions.iter().map(|assertion| assertion.pattern.clone()).collect();
        let fields = [
            ("prompt", std::slice::from_ref(&self.prompt)),
            ("earlier_prompts", self.earlier_prompts.as_slice()),
            ("interface", self.interface.as_slice()),
            ("repository", self.repository.as_slice()),
            ("setup", self.setup.as_slice()),
            ("check", self.check.as_slice()),
            ("assertions", patterns.as_slice()),
            ("rubric", self.rubric.as_slice()),
            ("expected", self.expected.as_slice()),
            ("start_patch", self.start_patch.as_slice()),
            ("reference_patch", self.reference_patch.as_slice()),
            ("reference_diff", self.reference_diff.as_slice()),
        ];
        let is_masked = |text: &String| text.contains(SECRET_MARK) || text.contains(MAIL_MARK);
        fields.into_iter().filter(|(_, texts)| texts.iter().any(is_masked)).map(|(name, _)| name.to_owned()).collect()
    }

    pub fn is_blind(&self) -> bool {
        self.split == Split::Blind
    }
}
