//! People may add any field to a case, so a set can hold their values under names that cases have gained since.
//! Such a value stays in the file, and is neither used nor replaced.

use itertools::Itertools;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};
use tracewheel_analytics::Record;

use super::{Case, EvalSet, Verified};

const CASES_NAMED: usize = 5;

/// A value of another shape reads as none.
pub(super) fn if_it_fits<'de, D: Deserializer<'de>, T: DeserializeOwned + Default>(from: D) -> Result<T, D::Error> {
    Ok(serde_json::from_value(Value::deserialize(from)?).unwrap_or_default())
}

impl Case {
    /// `written` is the line that the case was read from.
    pub(super) fn with_taken_fields(mut self, written: &Record) -> Self {
        // Without its stamp, a `yes` is somebody's word and shows nothing about the check.
        if self.verified_for.is_none() {
            self.verified.take_if(|verified| *verified == Verified::Yes);
            self.narrowed_check = None;
        }
        let read = json!(self);
        let is_empty = |value: &Value| value.is_null() || value.as_array().is_some_and(Vec::is_empty);
        let unread = written.iter().filter(|(name, value)| !is_empty(value) && read[name.as_str()].is_null());
        Self { taken_fields: unread.map(|(name, _)| name.clone()).collect(), ..self }
    }

    /// An error if writing the field would lose a person's value.
    pub(crate) fn may_write(&self, field: &str) -> Result<(), String> {
        if self.taken_fields.iter().any(|taken| taken == field) {
            return Err(format!("{} has a `{field}` of your own, which would be lost; rename it first", self.id));
        }
        Ok(())
    }
}

impl EvalSet {
    /// A mistyped assertion or setup looks like a field of a person's own, and must not go unnoticed.
    pub(crate) fn taken_warning(&self) -> Option<String> {
        let cases = self.cases.iter().filter(|case| !case.taken_fields.is_empty()).collect_vec();
        let entry = |case: &&Case| format!("{} ({})", case.id, case.taken_fields.join(", "));
        let more = (cases.len() > CASES_NAMED).then(|| format!("and {} more", cases.len() - CASES_NAMED));
        let named = cases.iter().take(CASES_NAMED).map(entry).chain(more).join(", ");
        (!cases.is_empty()).then(|| format!("These fields are taken for your own, and are kept but not used: {named}."))
    }
}
