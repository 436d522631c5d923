//! The tools and errors of the agents in editors, the other command-line agents and the benchmark harnesses.

use itertools::Itertools;

use super::{assert_rows, intent, verdict};
use crate::Rules;
use crate::evidence::Reply;
use crate::meaning::{Intent, model_name};

/// A tool, its arguments, and its kind with its targets or with each file's change, added and removed lines.
#[rustfmt::skip]
const CALLS: &[(&str, &str, &str)] = &[
    ("Create", r#"{"file_path":"a.py","content":"x"}"#, "write /w/a.py Overwrite +1 -?"),
    ("edit", r#"{"path":"a.py","before":"x","after":"y\nz"}"#, "edit /w/a.py Update +2 -1"),
    ("exec", r#"{"command":"cat a.py"}"#, "read /w/a.py"),
    ("exec", "await tools.exec_command({cmd: 'ls'})", "other"),
    ("search", r#"{"query":"flights"}"#, "other"),
    ("run_commands", r#"{"commands":["cd src","cat a.py"]}"#, "read /w/src/a.py"),
    ("read_files", r#"{"files":[{"path":"a.py"},{"path":"b.py"}]}"#, "read /w/a.py /w/b.py"),
    ("Glob", r#"{"glob_pattern":"**/*.py"}"#, "search **/*.py"),
    ("WebSearch", r#"{"search_term":"tax"}"#, "web tax"),
    ("create", r#"{"path":"a.py","file_text":"x\ny"}"#, "write /w/a.py Overwrite +2 -?"),
    ("Delete", r#"{"path":"a.py"}"#, "edit /w/a.py Delete +? -?"),
    ("editor", r#"{"path":"a.py","new_text":"x"}"#, "write /w/a.py Overwrite +1 -?"),
    ("editor", r#"{"path":"a.py","new_text":"x","insert_line":3}"#, "edit /w/a.py Update +1 -0"),
    ("insert_content", r#"{"path":"a.py","line":3,"content":"x"}"#, "edit /w/a.py Update +1 -0"),
    ("WriteFile", r#"{"path":"a.py","mode":"append","content":"x"}"#, "write /w/a.py Update +1 -0"),
    ("StrReplaceFile", r#"{"path":"a.py","edit":{"old":"x","new":"y\nz"}}"#, "edit /w/a.py Update +2 -1"),
    ("search_and_replace", r#"{"path":"a.py","search":"x","replace":"y"}"#, "edit /w/a.py Update +1 -1"),
    (
        "multi_replace_string_in_file",
        r#"{"replacements":[{"filePath":"a","oldString":"x","newString":"y"},
            {"filePath":"b","oldString":"x","newString":""},{"filePath":"a","oldString":"v","newString":"w"}]}"#,
        "edit /w/a Update +2 -2 /w/b Update +0 -1",
    ),
    (
        "replace_in_file",
        r#"{"absolutePath":"/w/a",
            "diff":"------- SEARCH\nx\n=======\ny\n+++++++ REPLACE\n------- SEARCH\nv\n=======\n+++++++ REPLACE"}"#,
        "edit /w/a Update +1 -2",
    ),
    (
        "apply_diff",
        r#"{"path":"a","diff":"<<<<<<< SEARCH\n:start_line:4\n-------\nkept\nx\n=======\nkept\ny\n>>>>>>> REPLACE"}"#,
        "edit /w/a Update +1 -1",
    ),
];

#[test]
fn each_spelling_of_a_call_has_its_kind_and_its_edits() {
    assert_rows(CALLS.iter().map(|&(tool, arguments, right)| {
        let found = Intent::of(tool, Some(arguments), Some("/w"), &Rules::default());
        let edits = found.edits.iter().map(|edit| {
            let [added, removed] = [&edit.added, &edit.removed]
                .map(|lines| lines.as_ref().map_or("?".to_owned(), |lines| lines.count.to_string()));
            format!("{} {:?} +{added} -{removed}", edit.path, edit.change)
        });
        let about = if found.edits.is_empty() { found.targets.clone() } else { edits.collect() };
        (format!("{tool} {arguments}"), [found.kind.to_string()].into_iter().chain(about).join(" "), right)
    }));
}

#[test]
fn their_errors_have_a_class() {
    let rows = [
        ("read_file", "ERROR: Your input to the tool was invalid (must have 'startLine')", "failed bad_arguments"),
        ("apply_patch", "Applying patch failed: Invalid context at character 4:\nan API key", "failed edit_mismatch"),
        ("edit", "Could not find the exact text in a.py, which has params/ in it.", "failed edit_mismatch"),
        ("lint", "-32002: Tool 'lint' not found. Available tools: [shell]", "failed unknown_tool"),
        ("write_file", "File a.py has not been read in this session.", "failed not_read"),
        ("execute_command", "The user denied this operation.", "denied"),
        ("run_in_terminal", "The user cancelled the tool call.", "cancelled"),
        ("apply_patch", "Applying patch failed with error: Update File Error: Missing File: a.py", "failed not_found"),
        ("apply_patch", "Applying patch failed with error: Missing End Patch", "failed bad_arguments"),
        ("bash", "Denied by preToolUse hook: No reason provided", "denied"),
    ];
    assert_rows(rows.map(|(tool, output, right)| {
        (output.to_owned(), verdict(&intent(tool, "ls"), Reply::flagged(true), output), right)
    }));
}

#[test]
fn cursors_names_are_the_models_own() {
    let rows = [
        ("claude-4.5-opus-high-thinking", "claude-opus-4-5"),
        ("claude-4-sonnet", "claude-sonnet-4"),
        ("claude-4.6-opus-high-fast", "claude-opus-4-6-fast"),
        ("claude-3.7-sonnet", "claude-3-7-sonnet"),
    ];
    assert_rows(rows.map(|(logged, right)| (logged.to_owned(), model_name(logged, &Rules::default()), right)));
}
