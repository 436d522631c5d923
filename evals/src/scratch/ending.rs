//! How a command ended.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::process::ExitStatus;
use std::sync::LazyLock;
use std::time::Duration;

use regex::Regex;

const OUTPUT_BYTES: u64 = 4 << 20;
const LINE_CHARACTERS: usize = 200;
/// A shell's exit codes for a program that it cannot run or find.
const NOT_RUN: [i32; 2] = [126, 127];
/// The exit code of docker and podman for a fault of their own.
const ENGINE_FAULT: i32 = 125;
/// `make` and other wrappers have exit codes of their own, and tell of a missing program in so many last lines.
const TELLING_LINES: usize = 10;

static NOT_FOUND: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = concat!(
        r"(?m)^\S+: ((line )?\d+: \S+: not found|.*: command not found)$",
        r"|^\S*python[\d.]*: No module named \S+$",
        r"|^g?make\b.* Error 12[67]$|\bexited (with code |with status |\()12[67]\b",
    );
    Regex::new(pattern).expect("the pattern is a constant")
});
static COLOUR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\x1b\[[0-9;?]*[A-Za-z]|\r").expect("the pattern is a constant"));

#[derive(Clone, Debug)]
pub struct Ending {
    /// None if its time ran out.
    pub(super) status: Option<ExitStatus>,
    pub(super) is_contained: bool,
    pub duration: Duration,
    pub(crate) output: String,
}

/// The end of a file of output, without colours.
pub(super) fn read_output(path: &Path) -> io::Result<String> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    let start = file.metadata()?.len().saturating_sub(OUTPUT_BYTES);
    file.seek(SeekFrom::Start(start))?;
    file.take(OUTPUT_BYTES).read_to_end(&mut bytes)?;
    Ok(COLOUR.replace_all(&String::from_utf8_lossy(&bytes), "").into_owned())
}

impl Ending {
    pub fn is_success(&self) -> bool {
        self.status.is_some_and(|status| status.success())
    }

    pub(crate) fn is_out_of_time(&self) -> bool {
        self.status.is_none()
    }

    /// Whether the exit code says that the command itself was never run.
    pub(crate) fn was_not_run(&self) -> bool {
        let code = self.status.and_then(|status| status.code());
        code.is_some_and(|code| NOT_RUN.contains(&code) || (self.is_contained && code == ENGINE_FAULT))
    }

    /// Whether it failed for want of a program, its own or one that it calls.
    pub(crate) fn lacks_program(&self) -> bool {
        self.was_not_run() || (!self.is_success() && NOT_FOUND.is_match(self.last_lines(TELLING_LINES)))
    }

    pub(crate) fn last_lines(&self, count: usize) -> &str {
        let text = self.output.trim_end();
        text.rmatch_indices('\n').nth(count - 1).map_or(text, |(end, _)| &text[end + 1..])
    }

    /// "exited with 2".
    pub(crate) fn how(&self) -> String {
        match self.status.map(|status| status.code()) {
            Some(Some(0)) => "passed".to_owned(),
            Some(Some(code)) => format!("exited with {code}"),
            Some(None) => "was killed".to_owned(),
            None => "ran out of time".to_owned(),
        }
    }

    /// "exited with 2: no such file".
    pub(crate) fn fault(&self) -> Option<String> {
        let (how, line) = (self.how(), self.last_lines(1).chars().take(LINE_CHARACTERS).collect::<String>());
        (!self.is_success()).then(|| if line.is_empty() { how } else { format!("{how}: {line}") })
    }
}

#[cfg(test)]
mod tests {
    use super::NOT_FOUND;

    #[test]
    fn a_missing_program_is_told_from_a_failing_test() {
        for (line, is_missing) in [
            ("sh: 1: go: not found", true),
            ("./test.sh: line 3: go: command not found", true),
            ("make: *** [Makefile:2: test] Error 127", true),
            ("error: script \"test\" exited with code 127", true),
            ("/usr/bin/python3: No module named pytest", true),
            ("ModuleNotFoundError: No module named 'cart'", false),
            ("cart_test.go:12: user: not found", false),
            ("make: *** [Makefile:2: test] Error 1", false),
        ] {
            assert_eq!(NOT_FOUND.is_match(&format!("start\n{line}\nend")), is_missing, "{line}");
        }
    }
}
