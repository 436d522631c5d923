//! Reads how a call ended from its output, since Codex logs no error flag.

use std::borrow::Cow;

use serde::Deserialize;

use crate::evidence::{Ending, Reply};
use crate::formats::json::{Count, Raw, Str, between, parse};

/// Starts of the outputs that Codex writes in place of a tool's.
const ERRORS: [&str; 17] = [
    "aborted",
    "apply_patch handler received",
    "apply_patch verification failed",
    "collab ",
    "err: ",
    "exec command rejected",
    "exec_command failed",
    "execution error",
    "failed ",
    "invalid patch",
    "patch rejected",
    "Script failed",
    "tool call error",
    "unable to locate image",
    "unsupported ",
    "write_stdin failed",
    "approval policy is",
];
const HEADER_LINES: usize = 8;
/// A logged time is rounded and leaves out the process's start, which explains a difference up to this.
const SLACK_MS: i64 = 500;

/// A call's output without Codex's wrapping.
pub(crate) struct Output<'a> {
    pub(crate) reply: Reply,
    /// The id of the process, or of the script's cell, if it has not ended.
    pub(crate) running: Option<String>,
    pub(crate) text: Cow<'a, str>,
    /// How long Codex says that it ran.
    logged_ms: Option<i64>,
}

/// The output of `shell` in early versions, and what `exec_command` returns to a script.
#[derive(Deserialize)]
struct Structured<'a> {
    #[serde(borrow)]
    output: Str<'a>,
    #[serde(borrow)]
    metadata: Option<Metadata<'a>>,
    exit_code: Option<i64>,
    session_id: Option<i64>,
}

#[derive(Deserialize)]
struct Metadata<'a> {
    exit_code: i64,
    #[serde(borrow)]
    duration_seconds: Raw<'a>,
}

pub(super) fn milliseconds(seconds: f64) -> Option<i64> {
    Count::try_from((seconds * 1000.0).round()).ok().map(|count| count.0)
}

impl<'a> Output<'a> {
    pub(crate) fn of(text: &'a str) -> Self {
        Self::structured(text).or_else(|| Self::with_header(text)).unwrap_or_else(|| {
            let is_error = ERRORS.iter().any(|start| text.starts_with(start))
                || (text.len() < 100 && text.contains(" is unavailable in "));
            // The sandbox reports any failure as its own, with the command's exit code inside.
            let code = between(text, "exit code: ", ",").filter(|_| text.starts_with("failed in sandbox"));
            match code.and_then(|code| code.parse().ok()).zip(text.split_once(", stdout: ")) {
                Some((code, (_, printed))) => Self::ended(
                    Reply::exited(code),
                    printed.replacen(", stderr: ", "\n", 1).trim_start().to_owned().into(),
                ),
                None => Self::ended(Reply::ended(if is_error { Ending::Error } else { Ending::Done }), text.into()),
            }
        })
    }

    /// How long the call ran, where that is not the time from the call to its output. That time also
    /// holds a wait for approval or for other calls, and is zero where both were written together.
    pub(crate) fn running_time(&self, elapsed_ms: Option<i64>) -> Option<i64> {
        let (logged, elapsed) = self.logged_ms.zip(elapsed_ms)?;
        ((elapsed - logged).abs() > SLACK_MS).then_some(logged)
    }

    fn ended(reply: Reply, text: Cow<'a, str>) -> Self {
        Self { reply, running: None, text, logged_ms: None }
    }

    pub(super) fn structured(text: &'a str) -> Option<Self> {
        let parsed: Structured = text.starts_with('{').then(|| serde_json::from_str(text).ok())??;
        let seconds = parsed.metadata.as_ref().and_then(|metadata| parse::<f64>(metadata.duration_seconds));
        let code = parsed.exit_code.or(parsed.metadata.map(|metadata| metadata.exit_code));
        let running = parsed.session_id.filter(|_| code.is_none()).map(|id| id.to_string());
        (code.is_some() || running.is_some()).then(|| Self {
            reply: code.map(Reply::exited).unwrap_or_default(),
            running,
            text: parsed.output.0,
            logged_ms: seconds.and_then(milliseconds),
        })
    }

    /// Lines of status, then `Output:`. Only those lines are read, as the output may quote such a header.
    fn with_header(text: &'a str) -> Option<Self> {
        let mut output = Self::ended(Reply::default(), "".into());
        let mut length = 0;
        for line in text.split_inclusive('\n').take(HEADER_LINES) {
            length += line.len();
            let line = line.trim_end();
            let after = |starts: &[&str]| starts.iter().find_map(|start| line.strip_prefix(start));
            if line == "Output:" {
                break;
            } else if let Some(code) = after(&["Exit code: ", "Process exited with code "]) {
                output.reply = Reply::exited(code.parse().ok()?);
            } else if let Some(id) = after(&["Process running with session ID ", "Script running with cell ID "]) {
                output.running = Some(id.to_owned());
            } else if let Some(time) = after(&["Wall time:", "Wall time"]) {
                output.logged_ms = time.trim_start().trim_end_matches(" seconds").parse().ok().and_then(milliseconds);
            } else if line == "Script failed" {
                output.reply.ending = Ending::Error;
            } else if line == "Script terminated" {
                output.reply.ending = Ending::Fault(crate::meaning::Fault::Cancelled);
            } else if after(&[
                "Script completed",
                "Chunk ID",
                "Original token count",
                "Total output lines",
                "Command: ",
            ])
            .is_none()
            {
                return None;
            }
        }
        output.text = text[length..].trim_start_matches('\n').into();
        if output.reply.ending == Ending::Unknown && output.running.is_none() {
            // A header may also stand before one of Codex's own errors.
            let is_error = output.text.starts_with("aborted by user") || output.text.starts_with("tool call error");
            output.reply.ending = if is_error { Ending::Error } else { Ending::Done };
        }
        Some(output)
    }
}
