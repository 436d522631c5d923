//! Every command, with the flags that are its own.

use std::path::PathBuf;

use clap::{Parser, Subcommand};
use itertools::Itertools;
use tracewheel_engine::{ANOMALIES_LISTED, SESSIONS_LISTED, SPEND_GROUPS, Week};

use super::global::Global;
use super::reading::Reading;
use super::slice::SliceFlags;

pub(crate) const ADDRESS: &str = "127.0.0.1:4318";

/// Measures how well coding agents work, from the logs they already write.
#[derive(Parser)]
#[command(name = "tracewheel", version)]
pub(crate) struct Flags {
    #[command(flatten, next_help_heading = "Global options")]
    pub(crate) global: Global,
    #[command(subcommand)]
    pub(crate) command: Option<Command>,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Generate a synthetic team's logs, ingest them and serve the dashboard
    Demo {
        /// Stop after the ingest
        #[arg(long)]
        no_serve: bool,
        /// A loopback address and port; by default 127.0.0.1:4318, or the next free port
        #[arg(long, value_name = "ADDR")]
        listen: Option<String>,
    },
    /// Read logs into the store; with no path, those of this machine's agents
    Ingest {
        #[command(flatten)]
        reading: Reading,
        /// Fail if any file or record is skipped
        #[arg(long)]
        strict: bool,
        /// Keep reading as the logs grow
        #[arg(long, conflicts_with_all = ["strict", "dry_run"])]
        watch: bool,
        /// Show how the logs would be read, and store nothing
        #[arg(long)]
        dry_run: bool,
        #[command(flatten, next_help_heading = "Sending to a server")]
        sending: crate::push::Sending,
    },
    /// Show this machine's agents, and offer a timer that reads or sends their logs every day
    Setup(crate::setup::Setup),
    /// The week on one screen: spend, what was kept, what changed and what to change
    Report(crate::report::Report),
    /// One metric with its 95% interval; with no name, the list of metrics
    Metric {
        name: Option<String>,
        #[arg(long, value_name = "A,B", requires = "name", help = groupings())]
        by: Vec<String>,
        /// Instead of the rows, print a query that gives them in `tracewheel sql`
        #[arg(long, requires = "name")]
        sql: bool,
        #[command(flatten)]
        slice: SliceFlags,
    },
    /// Each model's tokens, cost, calls and turns against a baseline's, on like work
    Ratios {
        /// [default: `baseline` in the settings, else the most used in the four weeks before, or with none, in all]
        #[arg(long, value_name = "MODEL")]
        baseline: Option<String>,
        /// Compare something else, such as run, effort or agent_version
        #[arg(long, value_name = "COLUMN", default_value = "model")]
        by: String,
        #[command(flatten)]
        slice: SliceFlags,
    },
    /// What changed in a week and why, worst first
    Regressions {
        /// An ISO week such as 2026-W45 [default: the latest complete week with work]
        #[arg(long)]
        week: Option<Week>,
        /// Take this many weeks as one; up to four are pooled without it
        #[arg(long, value_name = "WEEKS", default_value_t = 1)]
        window: u32,
        /// Only the work with this value, such as team=payments, or without it as K!=V; can be repeated
        #[arg(long = "where", value_name = "K=V")]
        filters: Vec<String>,
        /// Exit with 3 on a regression or a broken limit that nobody has acknowledged
        #[arg(long)]
        check: bool,
    },
    /// Whether one slice is worse than another on like work; for two models, which to use
    Compare {
        /// The slice to compare with, such as model=A, tag.canary!=yes or week=2026-W40..2026-W43
        #[arg(value_name = "K=V", required_unless_present = "by", requires = "to")]
        from: Option<String>,
        /// The slice that is judged
        #[arg(value_name = "K=V")]
        to: Option<String>,
        /// Instead, one table of metrics by the values of a tag or column, each against the one before
        #[arg(long, value_name = "tag.KEY", conflicts_with = "from")]
        by: Option<String>,
        /// For two models, list every metric beside the decision
        #[arg(long)]
        full: bool,
        /// Exit with 3 if anything regressed
        #[arg(long)]
        check: bool,
        #[command(flatten)]
        slice: SliceFlags,
    },
    /// Findings that have been told, their acknowledgements, and the weekly digest
    #[command(subcommand)]
    Alerts(crate::alerts::Alerts),
    /// Repeated edits, loops, guardrail hits and other odd turns, the oddest first
    Anomalies {
        /// Only these kinds, such as loop, repeated_edits or forbidden_command
        #[arg(long, value_name = "A,B")]
        kind: Vec<String>,
        /// How many to list
        #[arg(long, default_value_t = ANOMALIES_LISTED)]
        limit: usize,
        #[command(flatten)]
        slice: SliceFlags,
    },
    /// What follows each call, how failures are recovered from, and what to add to tools' descriptions
    Network {
        #[command(flatten)]
        slice: SliceFlags,
    },
    /// What was spent at list prices, and what of it was wasted
    Spend {
        /// Group by week, day, month, model, project, branch, pull_request, user, team, session, tag.KEY and so on
        #[arg(long, value_name = "A,B", default_value = SPEND_GROUPS)]
        by: Vec<String>,
        #[command(flatten)]
        slice: SliceFlags,
    },
    /// Lines for AGENTS.md from repeated corrections and failures, and whether those that you adopted helped
    Advice(Box<crate::advice::Advice>),
    /// What fills the context: input tokens by origin, and MCP servers that went unused
    Context {
        #[command(flatten)]
        slice: SliceFlags,
    },
    /// Sessions, newest first
    Sessions {
        /// Text in a prompt, or the beginning of an id
        search: Option<String>,
        /// How many to list
        #[arg(long, default_value_t = SESSIONS_LISTED)]
        limit: usize,
        #[command(flatten)]
        slice: SliceFlags,
    },
    /// Replay a session, found by any session, turn or call id in it, or by an id's beginning
    Show {
        id: String,
        /// Print each prompt, argument and result whole
        #[arg(long)]
        full: bool,
    },
    /// Read-only SQL over all tables
    Sql {
        // A query can begin with a comment.
        #[arg(allow_hyphen_values = true)]
        query: String,
    },
    /// Bad cases, and the eval set that keeps them
    Cases(Box<crate::cases::Cases>),
    /// Attach verdicts to sessions, from reviews, from git or from a model
    #[command(subcommand)]
    Outcomes(crate::outcomes::Outcomes),
    /// Start, score and compare eval and benchmark runs
    #[command(subcommand)]
    Runs(crate::runs::Runs),
    /// The store itself
    #[command(subcommand)]
    Store(crate::upkeep::Upkeep),
    /// Start the processes of a cluster, for --cluster
    #[command(subcommand)]
    Cluster(crate::cluster::Process),
    /// Serve the dashboard, the JSON API and the OTLP receiver, following any paths given
    Serve {
        #[command(flatten)]
        reading: Reading,
        /// An address and port; one beyond loopback needs a token in the store
        #[arg(long, value_name = "ADDR", default_value = ADDRESS)]
        listen: String,
        /// The eval set that the dashboard shows and changes
        #[arg(long, value_name = "FILE", default_value = tracewheel_engine::set::DEFAULT_PATH)]
        set: PathBuf,
        #[command(flatten)]
        serving: crate::serve::Serving,
    },
    /// Answer an agent's read-only questions over the Model Context Protocol, on standard input and output
    Mcp(crate::mcp::Mcp),
    /// Print a shell's script for completing commands and flags
    Completions { shell: clap_complete::Shell },
    /// Who may send to the server, and who may read from it
    #[command(subcommand)]
    Tokens(crate::tokens::Tokens),
}

fn groupings() -> String {
    format!("Group by {} or tag.KEY, where the metric has them", tracewheel_engine::dimension_names().join(", "))
}
