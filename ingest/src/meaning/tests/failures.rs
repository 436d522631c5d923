use tracewheel_store::Kind;

use super::{assert_commands, assert_rows, intent, verdict};
use crate::evidence::Reply;

#[test]
#[rustfmt::skip]
fn a_pipe_does_not_hide_a_command_that_only_printed_its_error() {
    assert_commands(&[
        ("git show a1:b.ts 2>&1 | head", 0, "fatal: path 'b.ts' does not exist in 'a1'", "failed not_found"),
        ("psql -l 2>&1 | head", 0, "(eval):1: command not found: psql", "failed nonzero_exit"),
        ("psql -l 2>&1 | head", 0, "/bin/bash: line 1: psql: command not found", "failed nonzero_exit"),
        ("cat b.ts | head", 0, "cat: b.ts: No such file or directory", "failed not_found"),
        ("cat b.ts | grep x", 1, "cat: b.ts: No such file or directory", "failed not_found"),
        ("grep -P x a | head", 0, "grep: invalid option -- P\nusage: grep [-abc]\n\t[file ...]", "failed bad_arguments"),
        ("sed -n 4p a | cat -A", 0, "cat: illegal option -- A\nusage: cat [-benv]", "failed bad_arguments"),
        ("/bin/cat -A a | head", 0, "/bin/cat: illegal option -- A\nusage: cat [-benv]", "failed bad_arguments"),
        ("grep -n x a | head", 0, "error: unexpected argument '-n' found\n\nFor more information, try '--help'.", "failed nonzero_exit"),
        ("python3 a.py 2>&1 | tail", 0, "Traceback (most recent call last):\n  File \"a\"\nKeyError: 1", "failed nonzero_exit"),
        ("git log --format=%s -1 | head", 0, "fatal: is now a log level", "ok"),
        ("cat ci.log | tail -1", 0, "sh: psql: command not found", "ok"),
        ("cat ci.log | tail -3", 0, "Traceback (most recent call last):\n  File \"a\"\nKeyError: 1", "ok"),
        ("grep x a b | head", 0, "grep: a: No such file or directory\nb:x", "ok"),
        ("ls a 2>&1 | head || true", 0, "ls: a: No such file or directory", "ok"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_command_can_be_refused_interrupted_or_answer_by_its_exit_code() {
    assert_commands(&[
        ("curl localhost", 0, "guard: curl blocked. Use mcp__guard__fetch instead.", "denied"),
        ("cat notes.txt", 0, "guard: curl blocked. Use mcp__guard__fetch instead.", "ok"),
        ("./status.sh", 0, "queue: 2 jobs blocked. All others ran.", "ok"),
        ("go test ./...", 137, "[Request interrupted by user for tool use]\n=== RUN   TestCart", "cancelled"),
        ("grep -r 'total\\(' src", 2, "grep: parentheses not balanced", "failed bad_arguments"),
        ("./serve.sh", 3_221_225_786, "Listening on port 3000", "cancelled"),
        ("gh pr checks 7", 8, "lint\tpending", "ok"),
    ]);
}

/// A tool, its error flag, its result and the right verdict.
#[rustfmt::skip]
const RESULTS: &[(&str, bool, &str, &str)] = &[
    ("Bash", true, "Blocked: sleep 60 followed by: ls", "denied"),
    ("Bash", true, "spawn /bin/zsh EAGAIN", "failed service_error"),
    ("WebFetch", true, "guard: WebFetch blocked. Use mcp__guard__fetch instead.", "denied"),
    ("Grep", true, "ENOENT: no such file or directory, posix_spawn '/opt/rg'", "failed service_error"),
    ("Glob", true, "spawn /opt/rg ENOENT", "failed service_error"),
    ("Read", true, "ENOENT: no such file or directory, open '/w/spawn.ts'", "failed not_found"),
    ("Edit", true, "String to replace not found in file: posix_spawn(a)", "failed edit_mismatch"),
    ("Task", true, "Agent type 'tester' not found. Available agents: Plan", "failed unknown_tool"),
    ("Task", false, "API Error: 529 Overloaded", "failed service_error"),
    ("Task", false, "Error handling is in cart.ts.", "ok"),
    ("TaskOutput", true, "No task found with ID: b12", "failed service_error"),
    ("mcp__box__run", true, "Exit code: 1\n\nstderr:\nSyntaxError: bad token", "failed nonzero_exit"),
    ("mcp__wiki__get", true, "Authentication is required", "failed service_error"),
    ("mcp__wiki__get", false, "Error: the index is rebuilding", "failed service_error"),
    ("Read", false, "Error: the index is rebuilding", "ok"),
];

#[test]
fn an_error_is_classed_by_who_caused_it() {
    assert_rows(RESULTS.iter().map(|&(tool, is_error, output, right)| {
        (format!("{tool} => {output:?}"), verdict(&intent(tool, "ls"), Reply::flagged(is_error), output), right)
    }));
}

#[test]
fn cmdlets_read_and_edit_files() {
    for (command, kind, target) in [
        ("Set-Content -Path a.py -Value 'x = 1'", Kind::Edit, "/w/shop/a.py"),
        ("add-content a.py 'x = 1' -Encoding utf8", Kind::Edit, "/w/shop/a.py"),
        ("Get-Content b.py | Set-Content src\\a.py", Kind::Edit, "/w/shop/src/a.py"),
        ("echo x | Out-File -FilePath a.py", Kind::Edit, "/w/shop/a.py"),
        ("gc a.py -Encoding utf8", Kind::Read, "/w/shop/a.py"),
        ("pytest | Out-File run.log", Kind::Shell, "pytest"),
        ("New-Item -ItemType Directory src", Kind::Shell, "New-Item"),
    ] {
        let found = intent("PowerShell", command);
        assert_eq!((found.kind, found.targets), (kind, vec![target.to_owned()]), "{command}");
    }
}
