//! Runs the binary with a home folder and a store of its own.

pub(crate) mod calls;
mod claude;
mod codex;
pub(crate) mod events;
mod log;
pub(crate) mod relay;
pub(crate) mod stand_in;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use chrono::NaiveDate;
use serde_json::Value;
use tempfile::TempDir;
use tracewheel_samples::{Team, Totals};
use walkdir::WalkDir;

pub(crate) use self::claude::Claude;
pub(crate) use self::codex::Codex;
pub(crate) use self::log::Log;

pub(crate) const HEADLINE_METRICS: [&str; 7] = [
    "tool_failure_rate",
    "check_failure_rate",
    "retry_rate",
    "recovery_rate",
    "invalid_call_share",
    "repeated_edit_rate",
    "edit_churn_rate",
];

/// Each group's numerator and denominator. A key is the group's values, joined by spaces.
pub(crate) type Fractions = BTreeMap<String, (u32, u32)>;

/// The working folder of the runs. Logs go to `logs`, and the store is `store`.
pub(crate) struct Scratch(TempDir);

impl Scratch {
    pub(crate) fn new() -> Self {
        let scratch = Self(TempDir::new().unwrap());
        for folder in ["home", "logs", "tmp"] {
            fs::create_dir(scratch.path(folder)).unwrap();
        }
        scratch
    }

    /// A store that holds nothing.
    pub(crate) fn empty() -> Self {
        let scratch = Self::new();
        scratch.run(&["store", "apply"]);
        scratch
    }

    /// A store that holds these logs, all of whose lines were understood.
    pub(crate) fn with(logs: impl IntoIterator<Item = impl Into<Log>>) -> Self {
        let scratch = Self::new();
        logs.into_iter().for_each(|log| scratch.add("logs", log));
        scratch.ingest_cleanly();
        scratch
    }

    pub(crate) fn path(&self, below: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(below)
    }

    pub(crate) fn write(&self, below: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let path = self.path(below);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub(crate) fn add(&self, folder: &str, log: impl Into<Log>) {
        let log = log.into();
        self.write(Path::new(folder).join(&log.path), log.text());
        log.subagents.into_iter().for_each(|subagent| self.add(folder, subagent));
    }

    /// Writes two weeks of a generated team, and returns what they add up to.
    pub(crate) fn add_team(&self, folder: &str) -> Totals {
        let last_monday = NaiveDate::from_ymd_opt(2026, 11, 2).unwrap();
        let team = Team { weeks: 2, sessions_per_week: 2, ..Team::new(last_monday) };
        team.write(&self.path(folder)).unwrap().totals
    }

    /// The files below a folder, in order, by their paths within it.
    pub(crate) fn files(&self, folder: &str) -> Vec<(PathBuf, Vec<u8>)> {
        let root = self.path(folder);
        let entries = WalkDir::new(&root).sort_by_file_name().into_iter().map(Result::unwrap);
        let files = entries.filter(|entry| entry.file_type().is_file());
        files.map(|file| (file.path().strip_prefix(&root).unwrap().into(), fs::read(file.path()).unwrap())).collect()
    }

    /// The environment is cleared, so that no run finds the logs or settings of whoever runs the tests.
    pub(crate) fn command(&self, format: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tracewheel"));
        command.env_clear().env("TZ", "UTC").env("TMPDIR", self.path("tmp")).env("HOME", self.path("home"));
        for (name, folder) in [
            ("CLAUDE_CONFIG_DIR", "home/.claude"),
            ("CODEX_HOME", "home/.codex"),
            ("XDG_CONFIG_HOME", "home/.config"),
            ("XDG_DATA_HOME", "home/.local/share"),
            ("XDG_CACHE_HOME", "home/.cache"),
        ] {
            command.env(name, self.path(folder));
        }
        command.current_dir(self.0.path()).stdin(Stdio::null());
        command.arg("--store").arg(self.path("store")).args(["--format", format]).args(arguments);
        command
    }

    /// What a run that must succeed prints.
    #[track_caller]
    pub(crate) fn printed(&self, format: &str, arguments: &[&str]) -> String {
        let output = self.command(format, arguments).output().unwrap();
        assert!(output.status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    pub(crate) fn run(&self, arguments: &[&str]) -> Value {
        serde_json::from_str(&self.printed("json", arguments)).unwrap()
    }

    /// The exit status and the message of a run that must fail without a crash.
    #[track_caller]
    pub(crate) fn refusal(&self, arguments: &[&str]) -> (i32, String) {
        let output = self.command("json", arguments).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr).into_owned();
        match output.status.code() {
            Some(code @ (1 | 2)) => (code, message),
            _ => panic!("{arguments:?} ended with {}: {message}", output.status),
        }
    }

    #[track_caller]
    pub(crate) fn ingest(&self) -> Value {
        self.run(&["ingest", "logs"])
    }

    #[track_caller]
    pub(crate) fn ingest_cleanly(&self) -> Value {
        let answer = self.ingest();
        assert!(rows(&answer).is_empty(), "something was skipped: {answer}");
        answer
    }

    /// The rows of a query, each as an array.
    #[track_caller]
    pub(crate) fn sql(&self, query: &str) -> Value {
        let answer = self.run(&["sql", query]);
        rows(&answer).iter().map(|row| row.as_object().unwrap().values().cloned().collect::<Value>()).collect()
    }

    /// The groups of a metric that have something to count.
    #[track_caller]
    pub(crate) fn metric(&self, name: &str, by: &str, options: &[&str]) -> Fractions {
        let answer = self.run(&[&["metric", name, "--by", by], options].concat());
        let mut found = Fractions::new();
        for row in rows(&answer) {
            let [numerator, denominator] = ["numerator", "denominator"].map(|side| row[side].as_f64().unwrap_or(0.0));
            if denominator == 0.0 {
                assert!(row["value"].is_null() && numerator == 0.0, "a rate of nothing must be null: {row}");
                continue;
            }
            assert!((row["value"].as_f64().unwrap() - numerator / denominator).abs() < 1e-9, "{row}");
            let group: Vec<&str> = by.split(',').map(|column| row[column].as_str().unwrap_or("null")).collect();
            let earlier = found.insert(group.join(" "), (numerator as u32, denominator as u32));
            assert_eq!(earlier, None, "a group came twice: {row}");
        }
        found
    }
}

pub(crate) fn rows(answer: &Value) -> &[Value] {
    answer["rows"].as_array().unwrap()
}

/// Some fields of an object, as an array. The names are separated by spaces.
pub(crate) fn fields(object: &Value, names: &str) -> Value {
    names.split(' ').map(|name| object.get(name).unwrap_or_else(|| panic!("no {name} in {object}")).clone()).collect()
}

pub(crate) fn fractions<const N: usize>(groups: [(&str, u32, u32); N]) -> Fractions {
    groups.into_iter().map(|(group, numerator, denominator)| (group.to_owned(), (numerator, denominator))).collect()
}

/// A session, with the numerator and denominator that a metric's definition gives it.
pub(crate) struct Case(Log, (u32, u32));

pub(crate) fn case(numerator: u32, denominator: u32, log: impl Into<Log>) -> Case {
    Case(log.into(), (numerator, denominator))
}

/// Each session is in a project of its own name, so one grouped answer holds every case.
#[track_caller]
pub(crate) fn assert_cases(metric: &str, cases: &[Case]) {
    assert_cases_under("", metric, cases);
}

/// The same, with a settings file.
#[track_caller]
pub(crate) fn assert_cases_under(settings: &str, metric: &str, cases: &[Case]) {
    let scratch = Scratch::with(cases.iter().map(|Case(log, _)| log.clone()));
    scratch.write("store/tracewheel.toml", settings);
    let found = scratch.metric(metric, "project", &[]);
    let wrong: Vec<String> = cases
        .iter()
        .map(|Case(log, expected)| (&log.name, *expected, found.get(&log.name).copied().unwrap_or_default()))
        .filter(|(_, expected, found)| expected != found)
        .map(|(name, expected, found)| format!("{name}: expected {expected:?}, found {found:?}"))
        .collect();
    assert!(wrong.is_empty(), "{metric}\n{}", wrong.join("\n"));
}
