//! A shell script as a flat list of simple commands, by tree-sitter's bash grammar.

use std::cell::RefCell;

use tree_sitter::{Node, Parser};

use super::step::{Joint, Step};
use crate::meaning::paths::file_name;

/// `bash -c` inside `bash -c`, and so on.
const DEEPEST_SCRIPT: usize = 4;
/// A longer script is known by its start. The grammar's recovery from errors is not linear.
const PARSED_BYTES: usize = 256 << 10;
const SHELLS: [&str; 8] = ["bash", "sh", "zsh", "dash", "powershell", "powershell.exe", "pwsh", "pwsh.exe"];

pub(crate) fn parse(script: &str) -> Vec<Step> {
    expand(flatten(script), 0)
}

/// For a command that an agent logs as a list of words.
pub(crate) fn parse_words(words: Vec<String>) -> Vec<Step> {
    expand(vec![Step { words, ..Step::default() }], 0)
}

/// The script inside `bash -lc '…'`, or else the script itself.
pub(super) fn unwrapped(script: &str) -> String {
    match shlex::split(script).as_deref() {
        Some([shell, flag, inner]) if SHELLS.contains(&file_name(shell)) && flag.ends_with('c') => inner.clone(),
        _ => script.to_owned(),
    }
}

/// Puts the steps of each `bash -lc '…'` in its place.
fn expand(steps: Vec<Step>, depth: usize) -> Vec<Step> {
    let mut expanded = Vec::with_capacity(steps.len());
    for step in steps {
        let is_shell = step.words.first().is_some_and(|program| SHELLS.contains(&file_name(program)));
        let takes_script =
            |flag: &String| flag == "-Command" || (flag.len() <= 4 && flag.starts_with('-') && flag.ends_with('c'));
        let script = step.words.iter().skip_while(|word| !takes_script(word)).nth(1);
        match script.filter(|_| is_shell && depth < DEEPEST_SCRIPT) {
            Some(script) => {
                // To PowerShell a backslash is part of a path, and escapes nothing.
                let is_powershell = step.words.iter().any(|word| word == "-Command");
                let steps = if is_powershell { flatten(&script.replace('\\', "/")) } else { flatten(script) };
                let mut inner = expand(steps, depth + 1);
                inner.first_mut().into_iter().for_each(|first| first.joint = step.joint);
                expanded.extend(inner);
            }
            None => expanded.push(step),
        }
    }
    expanded
}

fn flatten(script: &str) -> Vec<Step> {
    let script = script[..script.floor_char_boundary(PARSED_BYTES)].trim();
    super::plain::steps(script).unwrap_or_else(|| by_grammar(script))
}

pub(super) fn by_grammar(script: &str) -> Vec<Step> {
    thread_local! {
        static PARSER: RefCell<Parser> = RefCell::new({
            let mut parser = Parser::new();
            parser.set_language(&tree_sitter_bash::LANGUAGE.into()).expect("the grammar fits the library");
            parser
        });
    }
    let Some(tree) = PARSER.with_borrow_mut(|parser| parser.parse(script, None)) else { return Vec::new() };

    let source = |node: Node| script.get(node.byte_range()).unwrap_or_default();
    let mut steps: Vec<Step> = Vec::new();
    let mut joint = Joint::Then;
    let mut cursor = tree.walk();
    let mut ahead = vec![tree.root_node()];
    while let Some(node) = ahead.pop() {
        match node.kind() {
            "&&" => joint = Joint::And,
            "||" => joint = Joint::Or,
            "|" | "|&" => joint = Joint::Pipe,
            "&" => steps.last_mut().into_iter().for_each(|step| step.is_in_background = true),
            "command" => {
                let parts = node
                    .named_children(&mut cursor)
                    .filter(|part| !part.kind().ends_with("_redirect") && part.kind() != "variable_assignment");
                let words = parts.map(|part| unquote(source(part))).collect();
                steps.push(Step { joint: std::mem::take(&mut joint), words, ..Step::default() });
            }
            "test_command" => {
                steps.push(Step { joint: std::mem::take(&mut joint), words: vec!["test".into()], ..Step::default() })
            }
            "file_redirect" => {
                let operator = source(node).trim_start_matches(['1', '&']);
                let file = node
                    .child_by_field_name("destination")
                    .filter(|_| operator.starts_with('>') && !operator.starts_with(">&"));
                if let Some(step) = steps.last_mut() {
                    step.hides_errors |= operator.starts_with("2>") && !operator.starts_with("2>&");
                }
                if let Some((file, step)) = file.zip(steps.last_mut()) {
                    step.output = Some((unquote(source(file)), operator.starts_with(">>")));
                }
            }
            // What these hold does not run here, or runs only to make a word.
            "function_definition"
            | "variable_assignment"
            | "declaration_command"
            | "command_substitution"
            | "heredoc_body" => {}
            kind => {
                let children: Vec<Node> = node.children(&mut cursor).collect();
                if let Some(step) = steps.last_mut().filter(|_| kind == "heredoc_redirect") {
                    let body = children.iter().find(|child| child.kind() == "heredoc_body");
                    step.heredoc = Some(body.map_or("", |body| source(*body)).to_owned());
                }
                ahead.extend(children.into_iter().rev());
            }
        }
    }
    steps
}

fn unquote(word: &str) -> String {
    let words = word.contains(['\'', '"', '\\']).then(|| shlex::split(word)).flatten();
    words.filter(|words| words.len() == 1).and_then(|mut words| words.pop()).unwrap_or_else(|| word.to_owned())
}
