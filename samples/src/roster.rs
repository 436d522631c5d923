//! The fictional team: its models, people and projects.

/// The model that a [`Story`](crate::Story) happens to.
pub const AFFECTED_MODEL: &str = "demo-atlas-4-mini";

/// Settings that suit the generated team, as TOML.
pub const SETTINGS: &str = r#"baseline = "demo-atlas-4"

# Made up, like the models. US dollars a million tokens.
[prices]
demo-atlas-4 = { input = 4, cache_read = 0.4, cache_write = 5, output = 20 }
demo-atlas-4-mini = { input = 1, cache_read = 0.1, cache_write = 1.25, output = 5 }
demo-borealis-2 = { input = 2, cache_read = 0.2, output = 12 }
demo-borealis-2-mini = { input = 0.5, cache_read = 0.05, output = 3 }

[teams]
checkout = ["dev01", "dev04", "dev07", "dev10"]
growth = ["dev02", "dev05", "dev08", "dev11"]
platform = ["dev03", "dev06", "dev09", "dev12"]

[guardrails]
allowed_folders = ["src", "tests", "docs"]
denied_commands = ["git push --force", "rm -rf", "sudo"]
max_steps = 40
max_tokens = 2_000_000
"#;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Agent {
    ClaudeCode,
    Codex,
}

#[derive(Clone, Copy)]
pub(crate) enum Release {
    Old,
    Current,
    Faulty,
}

impl Agent {
    pub(crate) fn version(self, release: Release) -> &'static str {
        match (self, release) {
            (Self::ClaudeCode, Release::Old) => "2.1.180",
            (Self::ClaudeCode, Release::Current) => "2.1.204",
            (Self::ClaudeCode, Release::Faulty) => "2.1.218",
            (Self::Codex, Release::Old) => "0.138.0",
            (Self::Codex, Release::Current) => "0.141.0",
            (Self::Codex, Release::Faulty) => "0.144.0",
        }
    }

    /// Whether its own file tools refuse unread, stale and oversized files.
    pub(crate) fn guards_files(self) -> bool {
        self == Self::ClaudeCode
    }

    /// Whether it puts plans and questions to the person, and logs the reason for a refusal.
    pub(crate) fn consults(self) -> bool {
        self == Self::ClaudeCode
    }

    /// Whether the team uses its sub-agents and forks.
    pub(crate) fn branches_out(self) -> bool {
        self == Self::ClaudeCode
    }
}

pub(crate) struct Model {
    pub(crate) name: &'static str,
    pub(crate) agent: Agent,
    /// Factor on output tokens.
    pub(crate) appetite: f64,
    /// Chance that the first try at an edit fails, in an easy project.
    pub(crate) edit_risk: f64,
    /// Factor on all other failures.
    pub(crate) clumsiness: f64,
}

#[rustfmt::skip]
pub(crate) static MODELS: [Model; 4] = [
    Model { name: "demo-atlas-4", agent: Agent::ClaudeCode, appetite: 1.0, edit_risk: 0.04, clumsiness: 0.85 },
    Model { name: AFFECTED_MODEL, agent: Agent::ClaudeCode, appetite: 0.7, edit_risk: 0.06, clumsiness: 1.15 },
    Model { name: "demo-borealis-2", agent: Agent::Codex, appetite: 1.4, edit_risk: 0.045, clumsiness: 0.9 },
    Model { name: "demo-borealis-2-mini", agent: Agent::Codex, appetite: 0.85, edit_risk: 0.065, clumsiness: 1.3 },
];

/// Each user's number and activity, which falls as 1/rank.
#[rustfmt::skip]
pub(crate) const USERS: [(usize, usize); 12] = [
    (1, 120), (2, 60), (3, 40), (4, 30), (5, 24), (6, 20),
    (7, 17), (8, 15), (9, 13), (10, 12), (11, 11), (12, 10),
];

#[derive(Clone, Copy)]
pub(crate) enum Language {
    Python,
    Rust,
    TypeScript,
}

pub(crate) struct Project {
    pub(crate) name: &'static str,
    pub(crate) language: Language,
    /// What its files and prompts are about.
    pub(crate) topics: [&'static str; 5],
}

#[rustfmt::skip]
pub(crate) static EASY_PROJECTS: [Project; 4] = [
    Project { name: "storefront", language: Language::TypeScript, topics: ["cart", "coupon", "banner", "wishlist", "checkout"] },
    Project { name: "catalog", language: Language::Python, topics: ["product", "variant", "category", "price", "stock"] },
    Project { name: "notifier", language: Language::Python, topics: ["email", "digest", "webhook", "reminder", "channel"] },
    Project { name: "backoffice", language: Language::TypeScript, topics: ["account", "ticket", "supplier", "shipment", "voucher"] },
];

#[rustfmt::skip]
pub(crate) static HARD_PROJECTS: [Project; 2] = [
    Project { name: "ledger", language: Language::Rust, topics: ["journal", "balance", "payout", "refund", "invoice"] },
    Project { name: "routing", language: Language::Python, topics: ["depot", "courier", "parcel", "route", "slot"] },
];
