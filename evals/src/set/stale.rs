//! Drops what a change to a case has made untrue. Stamps show a change that was made in an editor.

use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use super::{Case, Verified};

/// Stamps are kept in people's repositories, so what goes into one must never change.
pub(crate) fn stamp(content: &Value) -> String {
    format!("{:012x}", xxh3_64(content.to_string().as_bytes()) >> 16)
}

impl Case {
    /// A stamp of all that decides how the check ends.
    pub(crate) fn basis(&self) -> String {
        let Self { repository, commit, start_patch, setup, check, narrowed_check, tests, .. } = self;
        let reference = json!([self.reference_patch, self.source.commit, self.reference_diff]);
        stamp(&json!([repository, commit, start_patch, setup, check, narrowed_check, tests, reference]))
    }

    /// It tells the judgements that were made by today's rubric.
    pub(crate) fn rubric_stamp(&self) -> Option<String> {
        self.rubric.as_ref().map(|rubric| stamp(&json!(rubric)))
    }

    pub(crate) fn with_verdict(self, verified: Verified, output: String, narrowed_check: Option<String>) -> Self {
        let case = Self { verified: Some(verified), verified_output: Some(output), narrowed_check, ..self };
        Self { verified_for: Some(case.basis()), ..case }
    }

    pub(crate) fn without_verdict(self) -> Self {
        Self { verified: None, verified_output: None, narrowed_check: None, verified_for: None, ..self }
    }

    /// The calls have a half of their own, since a person who rewrites them with the check means them to stay.
    pub(super) fn calls_stamp(&self) -> Option<String> {
        let check = self.check.as_ref().filter(|_| !self.expected_calls.is_empty())?;
        Some(format!("{}-{}", stamp(&json!(check)), stamp(&json!(self.expected_calls))))
    }

    /// The case as it counts: a blank command is none, and what its stamps show to be stale is gone.
    pub(super) fn settled(mut self) -> Self {
        let commands = [&mut self.check, &mut self.setup, &mut self.narrowed_check];
        for text in commands.into_iter().chain([&mut self.rubric, &mut self.start_patch, &mut self.reference_patch]) {
            text.take_if(|text| text.trim().is_empty());
        }
        if let Some((check, calls)) = self.expected_calls_for.as_ref().and_then(|both| both.split_once('-'))
            && check != stamp(&json!(self.check))
            && calls == stamp(&json!(self.expected_calls))
        {
            (self.expected_calls, self.expected_calls_for) = (Vec::new(), None);
        }
        let is_stale = self.check.is_none() || self.verified_for.as_ref().is_some_and(|then| *then != self.basis());
        if is_stale { self.without_verdict() } else { self }
    }

    /// The case as it counts in place of `old`, which a person may have written with no stamps.
    pub(super) fn after(self, old: &Self) -> Self {
        let mut new = Self { expected_calls_for: None, ..self }.settled();
        if old.check.is_some() && new.check != old.check && new.expected_calls == old.expected_calls {
            new.expected_calls.clear();
        }
        let is_same = new.check == old.check && new.expected_calls == old.expected_calls;
        new.expected_calls_for = if is_same { old.expected_calls_for.clone() } else { new.calls_stamp() };
        if new.verified_for.is_none() && new.basis() != old.basis() { new.without_verdict() } else { new }
    }
}
