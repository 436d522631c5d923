//! `setup`: shows this machine's agents and the daily timer's files, asks, and installs them.

mod flags;
mod program;
mod script;

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use indicatif::{HumanBytes, HumanCount};
use tracewheel_engine::{Destination, Error, LocalAgent, glance, local_agents};

pub(crate) use flags::Setup;
use script::Variables;

use crate::flags::Global;
use crate::input::answers_yes;
use crate::print::{note, say};
use crate::push::token;
use crate::shell;
use crate::timer::{self, Scheduler};

pub(crate) async fn run(global: &Global, setup: Setup) -> Result<()> {
    if setup.remove {
        return remove();
    }
    say(&agents(&local_agents()))?;
    // What would fail every day must fail now, while somebody is looking.
    let store = global.store_folder()?;
    global.settings(&store)?;
    let server = destination(&setup);
    server.as_ref().map(Destination::check).transpose()?;
    let command = setup.daily_command(&program::lasting_path()?, global)?;
    let secrets = script::secrets(setup.target(&store))?;
    let Some(scheduler) = timer::available()? else {
        say(&by_hand(&command, &secrets)?)?;
        ensure!(!setup.yes, "no timer is installed");
        return Ok(());
    };

    say(&plan(&scheduler, &scripts(&command, &hidden(&secrets))?))?;
    if secrets.iter().any(|(name, _)| name == "AWS_SESSION_TOKEN") {
        note("warning: AWS_SESSION_TOKEN will expire, and the timer will then fail. Use lasting keys, or --to.");
    }
    if !(setup.yes || agrees()?) {
        return say("Nothing was written. `--yes` installs the timer without asking.\n");
    }
    match &server {
        Some(server) => match server.reach().await {
            // A laptop is often off the network. A wrong address or token will not mend itself.
            Err(error @ Error::Unreachable(_)) => note(format!("warning: {error}; the timer will try again")),
            checked => checked?,
        },
        None => {
            let is_demo = glance(&store).await?.is_some_and(|found| found.is_demo);
            ensure!(!is_demo, "{} is the demo's store, which takes no real logs; give another", store.display());
        }
    }
    timer::install(&scheduler, &scripts(&command, &secrets)?)?;
    say(&format!(
        "The timer is installed, and its first run has begun.\n\
         To see how the runs went: {}\n\
         To take it away: tracewheel setup --remove\n",
        shell::line(&scheduler.log)
    ))
}

fn remove() -> Result<()> {
    let deleted = timer::remove()?;
    if deleted.is_empty() {
        return say("No timer is installed.\n");
    }
    let lines: Vec<String> = deleted.iter().map(|file| format!("Deleted {}\n", file.display())).collect();
    say(&format!("{}The timer is removed. What it has read stays in the store.\n", lines.concat()))
}

fn destination(setup: &Setup) -> Option<Destination> {
    let (url, machine) = (setup.to.clone()?, setup.machine.clone());
    Some(Destination { url, token: token(), allows_http: setup.allow_http, machine, batch_bytes: 0 })
}

fn agents(found: &[LocalAgent]) -> String {
    if found.is_empty() {
        return "No agent's logs were found on this machine.\n\n".to_owned();
    }
    let line = |LocalAgent { name, folders, files, bytes }: &LocalAgent| {
        let first = folders.first().map(|folder| folder.display().to_string()).unwrap_or_default();
        let others = if folders.len() > 1 { format!(" and {} more", folders.len() - 1) } else { String::new() };
        let noun = if *files == 1 { "file" } else { "files" };
        format!("  {name}: {} {noun}, {}, in {first}{others}\n", HumanCount(*files as u64), HumanBytes(*bytes))
    };
    format!("Agents on this machine:\n{}\n", found.iter().map(line).collect::<String>())
}

/// The script, and the file of secrets if it needs any.
fn scripts(command: &[String], secrets: &Variables) -> Result<Vec<(PathBuf, String)>> {
    let secrets_file = if secrets.is_empty() { None } else { Some(timer::secrets_file()?) };
    let daily = (timer::script_file()?, script::text(command, secrets_file.as_deref())?);
    Ok([daily].into_iter().chain(secrets_file.map(|file| (file, script::exports(secrets)))).collect())
}

fn hidden(secrets: &Variables) -> Variables {
    secrets.iter().map(|(name, _)| (name.clone(), "(not shown)".to_owned())).collect()
}

fn plan(scheduler: &Scheduler, scripts: &[(PathBuf, String)]) -> String {
    let mut lines = vec![
        "Agents delete their old logs. A timer can read them now and every day at noon, and make up a missed run."
            .to_owned(),
        format!(
            "It takes these files, which only you can read{}:",
            if timer::is_installed() { ", in place of the timer that is installed" } else { "" }
        ),
    ];
    for (file, text) in scripts.iter().chain(&scheduler.files) {
        lines.push(format!("\n{}", file.display()));
        lines.extend(text.lines().filter(|line| !line.is_empty()).map(|line| format!("    {line}")));
    }
    lines.push("\nAnd these commands:".to_owned());
    lines.extend(scheduler.start.iter().map(|command| format!("    {}", shell::line(command))));
    lines.join("\n") + "\n\n"
}

/// With no terminal, nobody has seen the plan or can answer.
fn agrees() -> Result<bool> {
    if !(io::stdin().is_terminal() && io::stdout().is_terminal()) {
        return Ok(false);
    }
    say("Install the timer? [y/N] ")?;
    Ok(answers_yes()?)
}

fn by_hand(command: &[String], secrets: &Variables) -> Result<String> {
    let how = if cfg!(windows) {
        "Windows has no timer that this command can install. In Task Scheduler, create a daily task, tick\n\
         \"Run task as soon as possible after a scheduled start is missed\", and have it start:"
    } else {
        "Neither systemd nor launchd is running for this user, so no timer can be installed.\n\
         Have anacron, or cron on a machine that stays on, run a script with this every day:"
    };
    let moved = script::moved_folders()?;
    let names: Vec<&str> = moved.iter().chain(secrets).map(|(name, _)| name.as_str()).collect();
    let needs =
        (!names.is_empty()).then(|| format!("It needs these variables as they are now: {}.\n", names.join(", ")));
    Ok(format!("{how}\n\n    {}\n\n{}", shell::line(command), needs.unwrap_or_default()))
}
