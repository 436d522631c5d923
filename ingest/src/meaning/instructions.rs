//! The files in which a repository instructs agents.

use crate::mask::mask;

/// Any agent reads it, or has a file of its own that points to it.
pub const SHARED_INSTRUCTIONS: &str = "AGENTS.md";
const OWN_FILES: [(&str, &str); 2] = [("claude-code", "CLAUDE.md"), ("gemini-cli", "GEMINI.md")];

/// The file that an agent looks for first.
pub fn instructions_file(agent: &str) -> &'static str {
    OWN_FILES.into_iter().find(|(name, _)| *name == agent).map_or(SHARED_INSTRUCTIONS, |(_, file)| file)
}

/// The same for a file in git and for a logged read of it. None for one that only links to or imports the shared file.
pub fn instructions_hash(content: &str) -> Option<String> {
    let masked = mask(content);
    let pointer = masked.trim().trim_start_matches('@').trim_start_matches("./");
    let lines = masked.lines().map(str::trim).filter(|line| !line.is_empty());
    (pointer != SHARED_INSTRUCTIONS).then(|| format!("{:016x}", crate::hash_all(lines)))
}
