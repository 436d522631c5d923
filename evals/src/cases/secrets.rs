//! The last step before text enters a case or an export, whether it came from a log, a commit or a person.

use serde_json::Value;

use super::Reading;
use crate::Result;
use crate::error::usage;
use crate::set::{Case, ExpectedCall, SECRET_MARK};

/// A command, an address or a patch would not work once masked, so a typed one with a secret is refused.
pub(super) fn refuse_secret(field: &str, typed: Option<&str>, reading: &dyn Reading) -> Result<()> {
    if typed.is_some_and(|text| reading.mask_secrets(text) != text) {
        return Err(usage(format!(
            "the {field} holds a secret, and an eval set is shared; leave it out, or have it read from the environment"
        )));
    }
    Ok(())
}

/// The case with the secrets masked in every text that is exported, and with `masked` up to date.
pub(super) fn without_secrets(mut case: Case, reading: &dyn Reading) -> Case {
    let commands = [&mut case.repository, &mut case.commit, &mut case.setup, &mut case.check, &mut case.narrowed_check];
    let words = [&mut case.expected, &mut case.rubric, &mut case.task_type, &mut case.verified_output];
    let patches = [&mut case.start_patch, &mut case.reference_patch, &mut case.reference_diff];
    let optional = commands.into_iter().chain(words).chain(patches).flatten();
    let lists = [&mut case.earlier_prompts, &mut case.interface, &mut case.pitfalls, &mut case.flags];
    let lists = lists.into_iter().chain([&mut case.tests, &mut case.modules]).flatten();
    let patterns = case.assertions.iter_mut().map(|assertion| &mut assertion.pattern);
    for text in optional.chain(lists).chain(patterns).chain([&mut case.prompt]) {
        *text = reading.mask_secrets(text);
    }
    case.expected_calls.iter_mut().for_each(|call| mask_call(call, reading));
    case.source.other.values_mut().for_each(|value| mask_json(value, reading));
    case.masked = case.masked_fields();
    case
}

pub(super) fn mask_call(call: &mut ExpectedCall, reading: &dyn Reading) {
    for text in [&mut call.tool, &mut call.kind, &mut call.target].into_iter().flatten() {
        *text = reading.mask_secrets(text);
    }
    call.arguments.iter_mut().for_each(|arguments| mask_json(arguments, reading));
}

/// It is masked as one text, since a value may be known as a secret only by its name.
fn mask_json(value: &mut Value, reading: &dyn Reading) {
    let text = value.to_string();
    let masked = reading.mask_secrets(&text);
    if masked != text {
        *value = serde_json::from_str(&masked).unwrap_or_else(|_| SECRET_MARK.into());
    }
}
