//! The closed sets of words that columns hold. Their spellings are public.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, StringArray};
use arrow::datatypes::DataType;
use serde::{Deserialize, Serialize};

use crate::Column;

macro_rules! vocabulary {
    ($(#[$meta:meta])* $name:ident { $($(#[$word_meta:meta])* $word:ident,)+ }) => {
        $(#[$meta])*
        #[derive(
            Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
            strum::Display, strum::EnumString, strum::IntoStaticStr, strum::VariantNames,
        )]
        #[serde(rename_all = "snake_case")]
        #[strum(serialize_all = "snake_case")]
        pub enum $name { $($(#[$word_meta])* $word,)+ }

        impl Column for $name {
            fn data_type() -> DataType {
                DataType::Utf8
            }
            fn build<'a>(values: impl Iterator<Item = Option<&'a Self>>) -> ArrayRef {
                Arc::new(values.map(|word| word.map(<&'static str>::from)).collect::<StringArray>())
            }
            fn get(array: &dyn Array, row: usize) -> Option<Self> {
                array.as_string_opt::<i32>()?.value(row).parse().ok()
            }
        }
    };
}

vocabulary! {
    /// What a call does.
    Kind { Read, Search, List, Edit, Write, Shell, Web, Mcp, Skill, Subagent, Plan, #[default] Other, }
}

vocabulary! {
    /// How a call ended.
    Status {
        Ok,
        Failed,
        /// A person or a rule refused it.
        Denied,
        /// It was interrupted, or a sibling failed.
        Cancelled,
        /// The log shows no result.
        #[default]
        Unknown,
    }
}

vocabulary! {
    /// Why a call failed.
    ErrorClass {
        BadArguments, UnknownTool, EditMismatch, NotRead, NotFound, NonzeroExit,
        StaleFile, TooLarge, Timeout, ServiceError, #[default] Other,
    }
}

vocabulary! {
    /// Why the model could have spared a call.
    Waste {
        #[default] BadCall, BrokenSearch, PastEnd, TooLargeAgain, MissingPath, WrongText, UnreadEdit,
        Reread, AnsweredSearch, Rerun, Undone,
    }
}

vocabulary! {
    /// What a test, build or lint found.
    CheckResult { Passed, Failed, #[default] Unknown, }
}

vocabulary! {
    /// What a call did to a file.
    Operation { Create, #[default] Update, Delete, }
}

vocabulary! {
    /// The kind of work that a prompt asks for.
    TaskType { Explore, Fix, Feature, Refactor, Test, Review, Docs, Operate, #[default] Other, }
}

vocabulary! {
    /// How a person objects to what the agent did.
    Pushback {
        /// What it did or assumed was not wanted.
        #[default]
        Correction,
        /// Its work does not work.
        FailureReport,
        /// It is to stop, or to undo its work.
        Rejection,
    }
}

vocabulary! {
    /// Something that happened in a session and is neither a response nor a call.
    EventKind {
        Compaction,
        Interrupt,
        #[default]
        ApiError,
        SkillLoad,
        Commit,
        /// A prompt typed while the turn ran.
        Steer,
    }
}

vocabulary! {
    /// How a session reached the store, the most complete first.
    Channel {
        #[default]
        File,
        Stdout,
        /// A file that retells a session with less in it than the agent's main record.
        Transcript,
        Otlp,
    }
}

vocabulary! {
    /// Who a session works for. Warm-up and compaction helpers count for cost only.
    SessionRole { #[default] Main, Subagent, Compaction, Warmup, }
}

vocabulary! {
    /// Whose text a message is.
    MessageRole { #[default] User, Assistant, Reasoning, ToolCall, ToolResult, System, }
}
