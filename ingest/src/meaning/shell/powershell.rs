//! What PowerShell's cmdlets write.

use super::programs::Invocation;
use crate::meaning::edits::{Change, Edit};
use crate::meaning::resolve;

#[rustfmt::skip]
pub(super) const VALUE_OPTIONS: &[&str] = &[
    "-Path", "-LiteralPath", "-FilePath", "-Value", "-InputObject", "-Encoding", "-ErrorAction", "-ItemType", "-Name",
];

/// What a cmdlet writes. `piped` is the literal text that the step before feeds it, if any.
pub(super) fn edit(call: &Invocation, piped: Option<&str>, cwd: Option<&str>) -> Option<Edit> {
    let mut operands = call.operands(VALUE_OPTIONS).into_iter();
    let path = call.value_of(&["-Path", "-LiteralPath", "-FilePath"]).or_else(|| operands.next())?;
    let text = call.value_of(&["-Value", "-InputObject"]).or_else(|| operands.next()).or(piped);
    // `Out-File` mostly keeps a program's output, and `New-Item` mostly makes a folder.
    if text.is_none() && matches!(call.program, "Out-File" | "New-Item")
        || call.has(&["-WhatIf", "-Name", "SymbolicLink"])
    {
        return None;
    }
    // The Bash grammar does not read variables, expressions and here-strings as PowerShell does.
    let text = text.filter(|text| !text.starts_with(['$', '(', '@'])).map(|text| text.replace("`n", "\n"));
    let path = resolve(cwd, path);
    Some(match (text, call.program == "Add-Content" || call.has(&["-Append"])) {
        (Some(text), true) => Edit::between(path, Change::Update, [], text.lines()),
        (Some(text), false) => Edit::whole(path, &text),
        (None, true) => Edit::unseen(path, Change::Update),
        (None, false) => Edit::unseen(path, Change::Overwrite),
    })
}
