//! Whether a prompt asks fairly for its reference: it gives the names that the hidden tests need, and not the answer.

use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::files::{Diff, is_code, is_test};
use super::flags::{GIVES_SOLUTION, UNFAIR_NAMES};
use super::redact::Redactor;
use super::strings::{pattern, squeezed};
use crate::Result;
use crate::set::Case;

/// With all of each changed file in the patch, few names are left to search the tree for.
const WHOLE_FILES: &str = "-U5000";
const SEARCH: [&str; 11] =
    ["grep", "-I", "-h", "-o", "-w", "-F", "--no-color", "--no-line-number", "--no-column", "-f", "-"];
const MOST_SIGNATURES: usize = 30;
const SIGNATURE_LINES: usize = 12;
/// A shorter line of code can be in a prompt by chance.
const TELLING_BYTES: usize = 20;
/// So many of the solution's lines, or of the names that only it has, give it away.
const GIVEAWAYS: usize = 2;

static NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"[A-Za-z_][A-Za-z0-9_]{2,}"));
/// A name of several words, which is no word of prose.
static COINED: LazyLock<Regex> = LazyLock::new(|| pattern(r"[a-z0-9][A-Z]|[A-Za-z0-9]_[A-Za-z0-9]"));
static COMMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*(//|# |\* |/\*)"));
static IMPORT: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(import|from|require|include|use)\b"));
static VARIABLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(?:const|let|var|val)\s+(?:mut\s+)?(\w+)|(\w+) :?= "));
/// Lines that declare a name which other files can use, the surest first.
static DECLARATIONS: LazyLock<[Regex; 5]> = LazyLock::new(|| {
    [
        r"\b(?:fn|func|fun|def|class|function|type|interface|struct|enum|trait|record)\s+(?:\([^)]*\)\s*)?(\w+)",
        r"^(?:\s*(?:export|pub\S*)\s+)?(?:const|let|var|val|static)\s+(\w+)",
        r"^\s*(?:(?:public|protected|static|async)\s[^=(]*?)?(\w+)\([^=]*\{\s*$",
        r"^\s*(?:(?:pub\S*|readonly)\s+)?(\w+)\??: [\w&<>\[\]| ]+[,;]?\s*$",
        r"^(\w+)(?:: [^=]+)? = ",
    ]
    .map(pattern)
});

/// One file of a patch.
#[derive(Default)]
struct Changed<'a> {
    path: &'a str,
    is_new: bool,
    /// Its lines afterwards, each with whether it was added.
    lines: Vec<(&'a str, bool)>,
    old: Vec<&'a str>,
}

impl<'a> Changed<'a> {
    fn added(&self) -> impl Iterator<Item = &'a str> {
        self.lines.iter().filter(|(line, is_added)| *is_added && !COMMENT.is_match(line)).map(|(line, _)| *line)
    }
}

#[derive(Debug, PartialEq)]
struct Finding {
    interface: Vec<String>,
    flags: Vec<&'static str>,
}

/// Gives the case its `interface` and its flags. The diff leads from its start to its reference.
pub(super) fn assess(case: &mut Case, diff: &Diff, redactor: &Redactor) -> Result<()> {
    let in_tree = |names: &BTreeSet<&str>| {
        let arguments = [&SEARCH[..], &[diff.from]].concat();
        // Git reports that it found nothing as a failure.
        let found = diff.git.run(&arguments, &(names.iter().join("\n") + "\n")).unwrap_or_default();
        found.lines().map(str::to_owned).collect()
    };
    let Finding { interface, flags } = judge(&case.request(), &diff.run(&["-p", WHOLE_FILES])?, in_tree);
    case.interface = interface.iter().map(|signature| redactor.text(signature)).collect();
    case.flags.extend(flags.into_iter().map(str::to_owned));
    Ok(())
}

fn judge(prompt: &str, patch: &str, in_tree: impl Fn(&BTreeSet<&str>) -> HashSet<String>) -> Finding {
    let files = changed_files(patch);
    let code = files.iter().filter(|file| is_code(file.path)).collect_vec();
    let tests = files.iter().filter(|file| is_test(file.path)).flat_map(Changed::added).collect_vec();
    let (asked, tested) = (names([prompt]), names(tests.iter().copied()));
    let old = names(files.iter().flat_map(|file| file.old.iter().copied()));
    let mut new = names(code.iter().flat_map(|file| file.added()));
    new.retain(|name| !old.contains(name) && asked.contains(name) != tested.contains(name));
    let known = if new.is_empty() { HashSet::new() } else { in_tree(&new) };
    let (told, needed): (Vec<&str>, Vec<&str>) =
        new.into_iter().filter(|name| !known.contains(*name)).partition(|name| asked.contains(name));

    let is_tests_own = |name: &str| {
        tests.iter().any(|line| {
            !IMPORT.is_match(line) && [&*VARIABLE, &DECLARATIONS[0]].iter().any(|form| declares(form, line, name))
        })
    };
    let (mut interface, mut is_unfair) = (Vec::new(), false);
    for name in needed.into_iter().filter(|name| !is_tests_own(name)) {
        match signature(&code, name) {
            Some(signature) => interface.push(signature),
            None => is_unfair |= COINED.is_match(name),
        }
    }
    for file in code.iter().filter(|file| file.is_new) {
        let name = file.path.rsplit('/').next().unwrap_or_default();
        let stem = name.split('.').next().unwrap_or_default();
        let is_imported = !stem.is_empty() && tests.iter().any(|line| IMPORT.is_match(line) && line.contains(stem));
        // A prompt that only uses the word does not say that a file must have that name.
        if is_imported && !prompt.contains(name) && !interface.iter().any(|line| line.starts_with(file.path)) {
            interface.push(format!("{}: a new file", file.path));
        }
    }
    let mut interface = interface.into_iter().unique().collect_vec();
    is_unfair |= interface.len() > MOST_SIGNATURES;
    interface.truncate(MOST_SIGNATURES);

    let lines = code.iter().flat_map(|file| file.added()).map(squeezed).unique().collect_vec();
    let prompt = squeezed(prompt);
    let quoted = lines.iter().filter(|line| line.len() >= TELLING_BYTES && prompt.contains(line.as_str())).count();
    let gives_solution = quoted >= GIVEAWAYS.min(lines.len().max(1))
        || told.iter().filter(|name| COINED.is_match(name)).count() >= GIVEAWAYS;
    let flags = [(UNFAIR_NAMES, is_unfair), (GIVES_SOLUTION, gives_solution)];
    Finding { interface, flags: flags.into_iter().filter_map(|(flag, holds)| holds.then_some(flag)).collect() }
}

fn names<'a>(lines: impl IntoIterator<Item = &'a str>) -> BTreeSet<&'a str> {
    lines.into_iter().flat_map(|line| NAME.find_iter(line)).map(|name| name.as_str()).collect()
}

fn declares(form: &Regex, line: &str, name: &str) -> bool {
    line.contains(name)
        && form.captures_iter(line).any(|found| found.iter().skip(1).flatten().any(|own| own.as_str() == name))
}

/// The declaration with its file, and without the body or value that would give the work away.
fn signature(code: &[&Changed], name: &str) -> Option<String> {
    let (file, start) = DECLARATIONS.iter().cartesian_product(code).find_map(|(form, file)| {
        let is_it =
            |(line, is_added): &(&str, bool)| *is_added && !COMMENT.is_match(line) && declares(form, line, name);
        Some((file, file.lines.iter().position(is_it)?))
    })?;
    let text = file.lines[start..].iter().take(SIGNATURE_LINES).map(|(line, _)| line.trim()).join("\n");
    let mut depth = 0;
    let end = text.char_indices().find(|(at, letter)| {
        depth += i32::from(*letter == '(') - i32::from(*letter == ')');
        // An arrow function's parameters stand after its equals sign.
        let is_function = ["= (", "= async ("].iter().any(|opening| text[*at..].starts_with(opening));
        let is_body = "{=\n".contains(*letter) || (*letter == ':' && text.starts_with("def "));
        depth <= 0 && is_body && !is_function
    });
    let head = &text[..end.map_or(text.len(), |(at, _)| at)];
    Some(format!("{}: {}", file.path, head.trim_end().replace('\n', " ")))
}

fn changed_files(patch: &str) -> Vec<Changed<'_>> {
    let (mut files, mut is_header) = (Vec::<Changed>::new(), false);
    for line in patch.lines() {
        if line.starts_with("diff --git ") {
            files.push(Changed::default());
            is_header = true;
        }
        let Some(file) = files.last_mut() else { continue };
        match line.split_at_checked(1) {
            Some(("@", _)) => is_header = false,
            _ if is_header => {
                file.is_new |= line == "--- /dev/null";
                file.path = line.strip_prefix("+++ b/").map_or(file.path, str::trim_end);
            }
            Some(("+", added)) => file.lines.push((added, true)),
            Some((sign @ ("-" | " "), old)) => {
                file.old.push(old);
                file.lines.extend((sign == " ").then_some((old, false)));
            }
            _ => {}
        }
    }
    files
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judged(prompt: &str, code: &str, test: &str) -> Finding {
        let file = |path: &str, text: &str| {
            let added = text.lines().map(|line| format!("+{line}\n")).join("");
            format!("diff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n@@ -0,0 +1 @@\n{added}")
        };
        let patch = file("cart.ts", code) + &file("cart.test.ts", test);
        judge(prompt, &patch, |_| HashSet::from(["oldHelper".to_owned()]))
    }

    #[test]
    fn a_name_that_only_the_tests_know_is_listed_or_flagged() {
        let code = "export function addTax(\n  cents: number,\n): number {\nexport const TAX_RATE = oldHelper(19)";
        let test = "expect(addTax(1)).toBe(TAX_RATE + oldHelper(0))";
        let interface = ["cart.ts: export const TAX_RATE", "cart.ts: export function addTax( cents: number, ): number"];
        let listed = judged("Include the tax", code, test);
        assert_eq!(listed, Finding { interface: interface.map(str::to_owned).to_vec(), flags: vec![] });
        assert!(judged("Add addTax and TAX_RATE", code, test).interface.is_empty());
        assert_eq!(judged("Refuse it", "  fail('cart_empty')", "expect('cart_empty')").flags, [UNFAIR_NAMES]);
    }

    #[test]
    fn a_new_file_that_the_tests_import_is_listed_unless_the_prompt_names_it() {
        let file = |path: &str, line: &str| format!("diff --git a b\n--- /dev/null\n+++ b/{path}\n@@ @@\n+{line}\n");
        let patch = file("src/tax.ts", "run()") + &file("src/tax.test.ts", "import './tax.js'");
        let listed = |prompt: &str| judge(prompt, &patch, |_| HashSet::new()).interface;
        assert_eq!(listed("Move the tax out of the cart"), ["src/tax.ts: a new file"]);
        assert!(listed("Move it to src/tax.ts").is_empty());
    }

    #[test]
    fn a_prompt_that_quotes_the_work_or_names_its_insides_is_flagged() {
        let line = "  return Math.round(price * count)";
        assert_eq!(judged("Use `return Math.round(price*count)`", line, "ok()").flags, [GIVES_SOLUTION]);
        let insides = "function roundOnce() { sumLines() }";
        assert_eq!(judged("Add roundOnce, which calls sumLines", insides, "ok()").flags, [GIVES_SOLUTION]);
        assert!(judged("Round the total once", line, "ok()").flags.is_empty());
    }
}
