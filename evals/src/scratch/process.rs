//! Runs a program with a time limit, and leaves none of its processes behind.

use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{io, thread};

use itertools::Itertools;

/// How often a thread that waits looks again.
pub(super) const GLANCE: Duration = Duration::from_millis(10);

/// The status is none if the time ran out. Setting `stop` ends the program, with an error.
pub(super) fn run(
    mut command: Command,
    limit: Duration,
    stop: &AtomicBool,
) -> io::Result<(Option<ExitStatus>, Duration)> {
    if stop.load(Ordering::SeqCst) {
        return Err(io::ErrorKind::Interrupted.into());
    }
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let (mut child, clock) = (command.spawn()?, Instant::now());
    let status = loop {
        match child.try_wait() {
            Ok(None) if stop.load(Ordering::SeqCst) => break Err(io::Error::from(io::ErrorKind::Interrupted)),
            Ok(None) if clock.elapsed() < limit => thread::sleep(GLANCE),
            status => break status,
        }
    };
    let duration = clock.elapsed();
    kill_tree(child.id());
    child.kill().and_then(|()| child.wait())?;
    Ok((status?, duration))
}

/// Agents start their commands in groups of their own, so ending the leader's group is not enough.
fn kill_tree(leader: u32) {
    let table = Command::new("ps").args(["-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid="]).output();
    let table = table.map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default();
    let others = descendants(leader, &table).iter().map(|id| format!(" -{id} {id}")).join("");
    // The standard library cannot signal a group. It fails for one that is already empty.
    let kill = format!("kill -s KILL -- -{leader}{others}");
    let _ = Command::new("sh").args(["-c", &kill]).stderr(Stdio::null()).status();
}

/// From lines of a process, its parent and its group. An orphan is still known by its group.
fn descendants(leader: u32, table: &str) -> Vec<u32> {
    let numbers = |line: &str| -> Option<(u32, u32, u32)> {
        line.split_whitespace().filter_map(|number| number.parse::<u32>().ok()).next_tuple()
    };
    let mut rest = table.lines().filter_map(numbers).filter(|(id, _, _)| *id != leader).collect_vec();
    let mut found = vec![leader];
    while let Some(place) = rest.iter().position(|(_, parent, group)| found.contains(parent) || found.contains(group)) {
        found.push(rest.remove(place).0);
    }
    found.split_off(1)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_tree_reaches_into_other_groups_and_no_further() {
        let table = "1 0 1\n5 1 5\n9 1 12\n10 5 10\n11 10 10\n12 11 12\n13 1 10\n14 5 5\n";
        assert_eq!(super::descendants(10, table), [11, 12, 9, 13]);
    }
}
