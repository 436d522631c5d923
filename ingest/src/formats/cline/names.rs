//! What the store calls the three agents, and what the editors call their extensions.

pub(super) const CLINE: &str = "cline";
pub(super) const KILO: &str = "kilo-code";
pub(super) const ROO: &str = "roo-code";

pub(super) const KILO_EXTENSION: &str = "kilocode.kilo-code";
pub(super) const EXTENSIONS: [&str; 3] = ["saoudrizwan.claude-dev", "rooveterinaryinc.roo-cline", KILO_EXTENSION];
