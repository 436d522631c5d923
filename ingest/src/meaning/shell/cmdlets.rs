//! The names of PowerShell's cmdlets.

/// The cmdlets that other tables name, each with its aliases that mean nothing else in Bash.
const CMDLETS: &[(&str, &[&str])] = &[
    ("Get-Content", &["gc"]),
    ("Get-ChildItem", &["gci"]),
    ("Select-String", &["sls"]),
    ("Select-Object", &[]),
    ("Set-Location", &[]),
    ("Set-Content", &[]),
    ("Add-Content", &[]),
    ("Out-File", &[]),
    ("Out-String", &[]),
    ("New-Item", &[]),
];

/// A cmdlet's usual spelling, since PowerShell ignores case.
pub(super) fn cmdlet(program: &str) -> Option<&'static str> {
    let found = CMDLETS.iter().find(|(name, aliases)| name.eq_ignore_ascii_case(program) || aliases.contains(&program));
    found.map(|(name, _)| *name)
}
