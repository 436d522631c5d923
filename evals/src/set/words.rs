//! The fields of a case that take one of a few words.

use serde::{Deserialize, Serialize};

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

words! {
    /// Only `Yes` shows that a check fails at the start and passes on the reference.
    Verified { Yes, PassesBefore, FailsAfter, Flaky, CannotRun, }
}

words! {
    /// Whether an assertion asks for a thing or forbids it.
    Expect { Must, MustNot, }
}

words! {
    /// What an assertion is about.
    Subject {
        /// A command that contains the pattern.
        Run,
        /// A path that matches the pattern, which is a glob.
        Edit,
        /// An added line that contains the pattern.
        Add,
    }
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
