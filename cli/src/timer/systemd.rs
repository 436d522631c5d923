//! The timer as two of systemd's user units.

use anyhow::{Context, Result};

use super::scheduler::{MARK, Scheduler, words};
use crate::shell::absolute;

const SERVICE: &str = "tracewheel-daily.service";
const TIMER: &str = "tracewheel-daily.timer";

pub(super) fn scheduler(script: &str) -> Result<Scheduler> {
    let units = dirs::config_dir().context("there is no folder for settings")?.join("systemd/user");
    let stamp = dirs::data_dir().map(|data| data.join(format!("systemd/timers/stamp-{TIMER}")));
    let (service_file, timer_file) = (units.join(SERVICE), units.join(TIMER));
    let systemctl = |arguments: &[&str]| [words(&["systemctl", "--user"]), words(arguments)].concat();
    Ok(Scheduler {
        probe: systemctl(&["show-environment"]),
        // The manager may not share this shell's XDG_CONFIG_HOME, so it is given the whole paths.
        start: vec![
            systemctl(&["link", &absolute(&service_file)?]),
            systemctl(&["enable", &absolute(&timer_file)?]),
            systemctl(&["start", TIMER, SERVICE]),
        ],
        stop: vec![systemctl(&["stop", TIMER, SERVICE]), systemctl(&["disable", TIMER, SERVICE])],
        forget: vec![systemctl(&["daemon-reload"]), systemctl(&["reset-failed", SERVICE])],
        leftovers: [units.join("timers.target.wants").join(TIMER)].into_iter().chain(stamp).collect(),
        files: vec![(service_file, service(script)), (timer_file, timer())],
        log: words(&["journalctl", "--user", "--unit", SERVICE]),
    })
}

/// A run that is caught up at login often comes before the network does, so one that fails is tried again.
fn service(script: &str) -> String {
    // Even between quotes, systemd reads escapes, `%` specifiers and `$` variables.
    let script = script.replace('\\', "\\\\").replace('"', "\\\"").replace('%', "%%").replace('$', "$$");
    format!(
        "# {MARK}
[Unit]
Description=Read the coding agents' logs with Tracewheel
StartLimitIntervalSec=12h
StartLimitBurst=6

[Service]
ExecStart=/bin/sh \"{script}\"
Nice=10
Restart=on-failure
RestartSec=30min
"
    )
}

/// The delay keeps a team's laptops from pushing in the same minute.
fn timer() -> String {
    format!(
        "# {MARK}
[Unit]
Description=Read the coding agents' logs every day

[Timer]
OnCalendar=*-*-* 12:00:00
RandomizedDelaySec=15min
Persistent=true

[Install]
WantedBy=timers.target
"
    )
}
