//! What a shell expects of a command: help, completions, a quiet end on a closed pipe, and `NO_COLOR`.

use std::io;

use crate::harness::calls::edit;
use crate::harness::{Claude, Scratch};

#[test]
fn help_has_examples_and_completions_know_the_flags() {
    let scratch = Scratch::new();
    assert!(scratch.printed("table", &["--help"]).contains("Examples:\n  tracewheel demo\n"));
    let help = scratch.printed("table", &["cases", "add", "--help"]);
    assert!(help.contains("tracewheel cases add --top 10") && !help.contains("tracewheel cases list"), "{help}");
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = scratch.printed("table", &["completions", shell]);
        assert!(script.contains("regressions") && script.contains("dry-run"), "{shell}");
    }
    assert!(!scratch.path("store").exists());
}

#[test]
fn a_closed_pipe_ends_quietly_and_hides_no_failure() {
    let scratch = Scratch::with([Claude::task("shop").calls([edit("a.py")])]);
    scratch.write("evalset.jsonl", "{\"id\": \"cart\", \"prompt\": \"Fix the cart total.\"}\n");
    let into_closed_pipe = |format: &str, arguments: &[&str]| {
        let (_, writer) = io::pipe().unwrap();
        let output = scratch.command(format, arguments).stdout(writer).output().unwrap();
        (output.status.code(), String::from_utf8(output.stderr).unwrap())
    };
    for (format, arguments) in [
        ("table", &["--help"][..]),
        ("table", &["completions", "bash"]),
        ("table", &["metric"]),
        ("json", &["sql", "select 1"]),
        ("csv", &["sql", "select 1"]),
        ("table", &["cases", "export", "--to", "csv", "--blind"]),
    ] {
        assert_eq!(into_closed_pipe(format, arguments), (Some(0), String::new()), "{arguments:?}");
    }

    scratch.write("logs/empty.jsonl", "");
    let (code, message) = into_closed_pipe("table", &["ingest", "logs", "--strict"]);
    assert!(code == Some(1) && message.contains("--strict"), "{code:?}: {message}");
}

#[test]
fn the_report_of_an_empty_store_says_how_to_fill_it() {
    let output = Scratch::empty().command("table", &["report"]).output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success() && output.stdout.is_empty() && message.contains("tracewheel ingest"), "{message}");
}

#[test]
fn no_color_wins_over_forced_colour() {
    let scratch = Scratch::new();
    for argument in ["--help", "no-such-command"] {
        let is_styled = |no_color: &str| {
            let mut command = scratch.command("table", &[argument]);
            let output = command.env("CLICOLOR_FORCE", "1").env("NO_COLOR", no_color).output().unwrap();
            [output.stdout, output.stderr].concat().contains(&0x1b)
        };
        assert!(is_styled("") && !is_styled("1"), "{argument}");
    }
}
