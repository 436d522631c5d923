//! One line of an eval set. People write these too, so only `id` and `prompt` must be there.

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use tracewheel_analytics::Record;

/// What stands in place of a secret, and of a mail address.
pub(crate) const SECRET_MARK: &str = "[masked]";
pub(crate) const MAIL_MARK: &str = "[mail]";

macro_rules! words {
    ($(#[$meta:meta])* $name:ident { $($(#[$word_meta:meta])* $word:ident,)+ }) => {
        $(#[$meta])*
        #[derive(
            Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
            strum::Display, strum::EnumString, strum::VariantArray, strum::VariantNames,
        )]
        #[serde(rename_all = "snake_case")]
        #[strum(serialize_all = "snake_case")]
        pub enum $name { $($(#[$word_meta])* $word,)+ }
    };
}

words! {
    /// Adversarial cases are a group of their own, outside the mix of the other three.
    Difficulty { Easy, Medium, Hard, Adversarial, }
}

words! {
    /// Why a turn went wrong.
    Cause { RetrievalMiss, WrongTool, BadArguments, MissingConstraint, ModelCapability, Unclear, }
}

words! {
    /// Nobody tunes against blind cases, so they show whether a gain is real.
    #[derive(Default)]
    Split { #[default] Open, Blind, }
}

impl Cause {
    pub fn usual_fix(self) -> &'static str {
        match self {
            Self::RetrievalMiss => "the context: a map of the repository, the docs, search",
            Self::WrongTool => "the tools on offer, and their descriptions",
            Self::BadArguments => "the tool's schema, examples and error messages",
            Self::MissingConstraint => "the instructions file or the prompt",
            Self::ModelCapability => "another model, more effort, or a smaller task",
            Self::Unclear => "read the session, then label the case",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Case {
    /// Safe as a folder's name. An ingested run joins back by `sessions.case_id`.
    pub id: String,
    pub prompt: String,
    /// Oldest first.
    #[serde(default, deserialize_with = "or_default")]
    pub earlier_prompts: Vec<String>,
    /// A remote address or a folder.
    pub repository: Option<String>,
    /// Where the work starts.
    pub commit: Option<String>,
    /// A shell command that exits with 0 at the repository's root when the work is right.
    pub check: Option<String>,
    /// What a good result is, in words.
    pub expected: Option<String>,
    #[serde(default, deserialize_with = "or_default")]
    pub expected_calls: Vec<ExpectedCall>,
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
    #[serde(default, deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
    pub masked: Vec<String>,
    /// The change that was merged, for a case from a commit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reference_diff: Option<String>,
    /// The test files that the change touched.
    #[serde(default, deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
    pub tests: Vec<String>,
    #[serde(default, deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
    pub modules: Vec<String>,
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
        if self.earlier_prompts.is_empty() {
            return self.prompt.clone();
        }
        let earlier = self.earlier_prompts.join("\n\n");
        format!("Earlier requests in this conversation:\n\n{earlier}\n\nThe request now:\n\n{}", self.prompt)
    }

    /// The fields that a case should have and this one lacks.
    pub(crate) fn empty_fields(&self) -> Vec<String> {
        let is_from_turn = self.source.turn_id.is_some();
        let fields = [
            ("repository", self.repository.is_none()),
            ("commit", self.commit.is_none()),
            ("check", self.check.is_none()),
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
        let fields = [
            ("prompt", std::slice::from_ref(&self.prompt)),
            ("earlier_prompts", self.earlier_prompts.as_slice()),
            ("repository", self.repository.as_slice()),
            ("check", self.check.as_slice()),
            ("expected", self.expected.as_slice()),
            ("reference_diff", self.reference_diff.as_slice()),
        ];
        let is_masked = |text: &String| text.contains(SECRET_MARK) || text.contains(MAIL_MARK);
        fields.into_iter().filter(|(_, texts)| texts.iter().any(is_masked)).map(|(name, _)| name.to_owned()).collect()
    }

    pub fn is_blind(&self) -> bool {
        self.split == Split::Blind
    }
}
