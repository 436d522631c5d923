//! What a question for advice can be given besides its filters.

/// How many are listed unless the user says.
pub const ADVICE_LISTED: usize = 20;

#[derive(Clone, Debug)]
pub struct AdviceOptions {
    /// With none, all.
    pub kinds: Vec<String>,
    pub limit: usize,
    /// Whether to list more than a few of one sort, such as lint rules.
    pub is_all: bool,
    pub instructions: Option<Instructions>,
    pub wordings: Vec<Wording>,
}

impl Default for AdviceOptions {
    fn default() -> Self {
        Self { kinds: Vec::new(), limit: ADVICE_LISTED, is_all: false, instructions: None, wordings: Vec::new() }
    }
}

/// What a repository tells its agents now.
#[derive(Clone, Debug, Default)]
pub struct Instructions {
    /// The projects that are this repository. With none, it is taken for any.
    pub projects: Vec<String>,
    pub lines: Vec<InstructionLine>,
}

#[derive(Clone, Debug)]
pub struct InstructionLine {
    /// Such as `AGENTS.md:12`.
    pub place: String,
    pub text: String,
    /// It has been there since then, at the latest.
    pub since_ms: Option<i64>,
}

/// A model's line for one or more rows.
#[derive(Clone, Debug)]
pub struct Wording {
    pub ids: Vec<String>,
    pub line: String,
}
