//! The timer as one of launchd's user agents.

use std::io;
use std::path::Path;

use anyhow::{Context, Result};

use super::scheduler::{MARK, Scheduler, words};
use crate::shell::absolute;

const LABEL: &str = "tracewheel.daily";

pub(super) fn scheduler(script: &str) -> Result<Scheduler> {
    let home = dirs::home_dir().context("there is no home folder")?;
    let domain = format!("gui/{}", owner(&home).with_context(|| home.display().to_string())?);
    let file = home.join(format!("Library/LaunchAgents/{LABEL}.plist"));
    let log = absolute(&Path::new(script).with_extension("log"))?;
    Ok(Scheduler {
        probe: words(&["launchctl", "print", &domain]),
        start: vec![words(&["launchctl", "bootstrap", &domain, &absolute(&file)?])],
        stop: vec![words(&["launchctl", "bootout", &format!("{domain}/{LABEL}")])],
        forget: Vec::new(),
        files: vec![(file, property_list(script, &log))],
        log: words(&["tail", &log]),
        leftovers: vec![log.into()],
    })
}

#[cfg(unix)]
fn owner(home: &Path) -> io::Result<u32> {
    Ok(std::os::unix::fs::MetadataExt::uid(&home.metadata()?))
}

#[cfg(not(unix))]
fn owner(_home: &Path) -> io::Result<u32> {
    Err(io::ErrorKind::Unsupported.into())
}

/// launchd catches up on a time that the machine slept through, but not on one when it was off: the run at each
/// login does that. A run that fails is tried again in an hour.
fn property_list(script: &str, log: &str) -> String {
    let [script, log] = [script, log].map(|text| text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"));
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<!-- {MARK} -->
<plist version="1.0">
<dict>
  <key>Label</key><string>{LABEL}</string>
  <key>ProgramArguments</key><array><string>/bin/sh</string><string>{script}</string></array>
  <key>StartCalendarInterval</key><dict><key>Hour</key><integer>12</integer><key>Minute</key><integer>0</integer></dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>ThrottleInterval</key><integer>3600</integer>
  <key>Nice</key><integer>10</integer>
  <key>StandardOutPath</key><string>{log}</string>
  <key>StandardErrorPath</key><string>{log}</string>
</dict>
</plist>
"#
    )
}
