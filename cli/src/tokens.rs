//! `tokens`: create, list and revoke, and the owner's key.

use anyhow::Result;
use clap::{Subcommand, ValueEnum};
use tracewheel_engine::{Engine, Grant, Role};

use crate::print::{Printer, note};

#[derive(Subcommand)]
pub(crate) enum Tokens {
    /// Make a token, and show it this once. From then on the server asks everyone for one
    Create {
        /// Whose it is, for the list and the server's log
        name: String,
        /// What it may do
        #[arg(long, value_enum, ignore_case = true)]
        role: RoleFlag,
        /// Limit it to this project; can be repeated [default: all]
        #[arg(long)]
        project: Vec<String>,
    },
    /// Each token's name, role and projects
    List,
    /// End a token; a running server refuses it within a second
    Revoke {
        /// As `tokens list` shows it
        name: String,
    },
    /// Print the owner's key, which allows everything. It is the one in the link that `serve` prints
    Owner {
        /// Replace the key; a running server refuses the old one within a second
        #[arg(long)]
        new: bool,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum RoleFlag {
    /// Send sessions, and read nothing
    Send,
    /// Read metrics, with no transcripts, paths, commands or SQL
    Read,
    /// Everything
    Full,
}

pub(crate) async fn run(engine: &Engine, printer: Printer, command: Tokens) -> Result<()> {
    match command {
        Tokens::Create { name, role, project } => {
            let role = match role {
                RoleFlag::Send => Role::Send,
                RoleFlag::Read => Role::Read,
                RoleFlag::Full => Role::Full,
            };
            printer
                .token(&engine.create_token(&name, Grant { role, projects: project.into_iter().collect() }).await?)?;
            note("Copy the token now: the store keeps only its hash.");
            Ok(())
        }
        Tokens::List => printer.plain(&engine.list_tokens().await?),
        Tokens::Revoke { name } => printer.plain(&engine.revoke_token(&name).await?),
        Tokens::Owner { new } => printer.token(&engine.owner_key(new).await?),
    }
}
