//! What one simple command does.

use super::powershell;
use super::programs::Invocation;
use super::step::{Joint, Step};
use crate::Rules;
use crate::meaning::edits::{self, Change, Edit};
use crate::meaning::{Shown, resolve};

/// Programs that only set the scene or label the output.
#[rustfmt::skip]
const SCENERY: &[&str] = &[
    "cd", "pushd", "popd", "Set-Location", "echo", "printf", "true", ":", "set", "source", ".", "sleep", "pwd", "exit",
    "read", "clear", "Write-Host", "Write-Output",
];
/// Programs that only reshape what is piped into them.
#[rustfmt::skip]
const FILTERS: &[&str] = &[
    "cat", "head", "tail", "nl", "sed", "awk", "sort", "uniq", "wc", "cut", "tr", "jq", "tee", "column", "less", "more",
    "tac", "Select-Object", "Out-String", "Sort-Object", "Where-Object", "Measure-Object", "Format-Table",
    "Format-List",
];
const READERS: &[&str] = &["cat", "head", "tail", "nl", "less", "more", "bat", "Get-Content"];
const READ_VALUE_OPTIONS: &[&str] =
    &["-n", "-c", "-TotalCount", "-Tail", "-Head", "-First", "-Last", "-Encoding", "-ErrorAction"];
const SEARCHERS: &[&str] = &["grep", "egrep", "fgrep", "rg", "ag", "ack", "Select-String", "findstr"];
#[rustfmt::skip]
const SEARCH_VALUE_OPTIONS: &[&str] = &[
    "-A", "-B", "-C", "-m", "-g", "-t", "-T", "-f", "--glob", "--iglob", "--type", "--max-count", "--context",
    "--include", "--exclude", "--exclude-dir", "--max-depth", "-Path",
];
const LISTERS: &[&str] = &["ls", "tree", "dir", "Get-ChildItem", "wc", "stat", "du", "file"];

/// In the order that decides a compound command's kind: the first that it has.
pub(super) enum Role {
    Edit(Vec<Edit>),
    Check,
    Run,
    Search(Option<String>),
    Read(Vec<String>, Shown),
    List(String),
    Nothing,
}

impl Role {
    pub(super) fn rank(&self) -> u8 {
        match self {
            Self::Edit(_) => 0,
            Self::Check => 1,
            Self::Run => 2,
            Self::Search(_) => 3,
            Self::Read(..) => 4,
            Self::List(_) => 5,
            Self::Nothing => 6,
        }
    }

    /// `piped` is the literal text that the step before feeds it, if any.
    pub(super) fn of(step: &Step, call: &Invocation, piped: Option<&str>, cwd: Option<&str>, rules: &Rules) -> Self {
        let path = |path: &str| resolve(cwd, path);
        let program = call.program;
        let is_piped = step.joint == Joint::Pipe;
        let subject = call.subject();
        let is_git = |command: &str| program == "git" && subject == [command];
        if let Some(edits) = edits(step, call, piped, cwd) {
            Self::Edit(edits)
        } else if call.is_check() || (!rules.checks.is_empty() && rules.checks.contains(&call.target())) {
            Self::Check
        } else if is_git("ls-files") || (program == "rg" && call.has(&["--files"])) {
            Self::List(path(call.operands(SEARCH_VALUE_OPTIONS).get(usize::from(program == "git")).unwrap_or(&".")))
        } else if SEARCHERS.contains(&program) || is_git("grep") || program == "fd" {
            let operand = || call.operands(SEARCH_VALUE_OPTIONS).get(usize::from(program == "git")).copied();
            Self::Search(call.value_of(&["-e", "--regexp", "-Pattern"]).or_else(operand).map(str::to_owned))
        } else if program == "find" && !call.has(&["-delete", "-exec", "-execdir"]) {
            match call.value_of(&["-name", "-iname", "-path", "-regex"]) {
                Some(pattern) => Self::Search(Some(pattern.to_owned())),
                None => Self::List(path(
                    call.arguments.first().filter(|first| !first.starts_with('-')).map_or(".", String::as_str),
                )),
            }
        } else if SCENERY.contains(&program) || (FILTERS.contains(&program) && (is_piped || step.heredoc.is_some())) {
            Self::Nothing
        } else if let Some((files, shown)) = read(call).filter(|_| step.output.is_none()) {
            Self::Read(files.into_iter().map(path).collect(), shown)
        } else if LISTERS.contains(&program) {
            Self::List(path(
                call.operands(&["-L", "-I", "-d", "-c"]).first().or(call.operands(&[]).first()).unwrap_or(&"."),
            ))
        } else {
            Self::Run
        }
    }
}

fn read<'a>(call: &Invocation<'a>) -> Option<(Vec<&'a str>, Shown)> {
    let (files, shown) = match call.program {
        "sed" => {
            let operands = call.operands(&[]);
            let (script, files) = operands.split_first()?;
            let range = script.strip_suffix('p').filter(|range| call.has(&["-n"]) && !range.contains([';', '/', '~']));
            let first = range.and_then(|range| range.split(',').next()?.parse::<u32>().ok());
            (files.to_vec(), first.map_or(Shown::Unknown, |first| Shown::From(first.into())))
        }
        "cat" | "nl" if call.program == "nl" || call.has(&["-n"]) => {
            (call.operands(&["-w", "-s", "-v", "-b"]), Shown::Numbered)
        }
        program if READERS.contains(&program) => {
            let is_from_start = matches!(program, "cat" | "head") && !call.has(&["-c"]);
            (call.operands(READ_VALUE_OPTIONS), if is_from_start { Shown::From(1) } else { Shown::Unknown })
        }
        _ => return None,
    };
    let is_one_file = matches!(files[..], [file] if !file.contains(['*', '$', '{']));
    (!files.is_empty()).then_some((files, if is_one_file { shown } else { Shown::Unknown }))
}

/// The literal text that a step prints.
pub(super) fn printed(step: &Step, call: &Invocation) -> Option<String> {
    match call.program {
        "cat" => step.heredoc.clone(),
        "echo" | "Write-Output" => Some(call.operands(&[]).join(" ")),
        "printf" => Some(call.operands(&[]).concat().replace("%s\\n", "").replace("\\n", "\n")),
        _ => None,
    }
}

/// Output that a program computes and sends to a file, such as a log, is not an edit.
fn edits(step: &Step, call: &Invocation, piped: Option<&str>, cwd: Option<&str>) -> Option<Vec<Edit>> {
    let input = step.heredoc.as_deref().or(piped);
    let written = |file: &str, is_append: bool, text: &str| match resolve(cwd, file) {
        path if path.starts_with("/dev/") => None,
        path if is_append => Some(Edit::between(path, Change::Update, [], text.lines())),
        path => Some(Edit::whole(path, text)),
    };
    let is_in_place = |word: &String| {
        let letters = word.strip_prefix('-').filter(|letters| !letters.starts_with(['-', 'M', 'I']));
        word.starts_with("--in-place")
            || letters.is_some_and(|letters| letters.split('.').next().is_some_and(|letters| letters.contains('i')))
    };
    let edits: Vec<Edit> = match call.program {
        "apply_patch" | "applypatch" => {
            return Some(edits::of_patch(input.or(call.arguments.first().map(String::as_str))?, cwd));
        }
        "patch" | "git" if call.program == "patch" || call.subject() == ["apply"] => {
            let changes_files = !call.has(&["--check", "--cached", "--stat", "--dry-run"]);
            edits::of_patch(input.filter(|_| changes_files)?, cwd)
        }
        "sed" | "perl" if call.arguments.iter().any(is_in_place) => {
            let script_options = ["-e", "-f", "--expression", "-pe", "-ne"];
            // BSD sed takes an empty suffix as a word of its own.
            let operands = call.operands(&script_options).into_iter().filter(|word| !word.is_empty());
            let files = operands.skip(usize::from(!call.has(&script_options))).filter(|file| *file != "{}");
            return Some(files.map(|file| Edit::unseen(resolve(cwd, file), Change::Update)).collect());
        }
        "Set-Content" | "Add-Content" | "Out-File" | "New-Item" => {
            powershell::edit(call, piped, cwd).into_iter().collect()
        }
        "tee" => {
            let text = input?;
            call.operands(&[])
                .into_iter()
                .filter_map(|file| written(file, call.has(&["-a", "--append"]), text))
                .collect()
        }
        _ => {
            let (file, is_append) = step.output.as_ref()?;
            written(file, *is_append, &printed(step, call)?).into_iter().collect()
        }
    };
    Some(edits).filter(|edits| !edits.is_empty())
}
