//! Reads a check as a call of a test runner, and writes it again for some of its tests.

use std::path::Path;

use itertools::Itertools;
use serde_json::Value;

use super::runners::Runner;
use super::words::{quoted, steps, unquoted};

const PACKAGE_MANAGERS: [&str; 4] = ["npm", "pnpm", "yarn", "bun"];
/// What a package manager does for a script. The folder that `cd` left is the workspace's root.
const TOOLS: &str = r#"PATH="$PWD/node_modules/.bin:$OLDPWD/node_modules/.bin:$PATH""#;
/// A path after one of these is the option's value, and picks no tests.
const VALUED: &str = "-c -C -k -m -p -r -s -t -run -coverpkg --conditions --config --cov --cwd --deselect --dir \
    --exclude --ignore --manifest-path --package --preload --project --root --rootDir --rootdir";

/// The reference's files.
pub(super) struct Tree<'a> {
    pub(super) files: &'a [String],
    pub(super) text: &'a dyn Fn(&str) -> Option<String>,
}

/// A chain of steps, of which one runs tests.
pub(super) struct Check {
    before: Vec<String>,
    after: Vec<String>,
    /// The step that runs tests, written again for each hidden test file that it runs.
    pub(super) files: Vec<Part>,
    /// The same step for all its tests. A script that hands over to other packages' scripts has none.
    pub(super) whole: Option<Part>,
}

/// One call of a runner. Here a folder is empty or ends with a slash.
pub(super) struct Part {
    pub(super) runner: Runner,
    /// Its words, and for each whether it is a path that picks tests.
    words: Vec<(String, bool)>,
    /// How many of them come before the runner's arguments.
    start: usize,
    /// From the folder that it runs in.
    file: Option<String>,
    /// For a package's script, the steps that lead up to it.
    opening: Option<String>,
}

impl Check {
    /// `None` where no step is known to run tests.
    pub(super) fn read(check: &str, tests: &[String], tree: &Tree) -> Option<Self> {
        let steps = steps(check)?;
        let place = steps.iter().rposition(|words| Runner::find(words).is_some() || script_name(words).is_some())?;
        let mut folder = String::new();
        for words in steps[..place].iter().filter(|words| words.first().is_some_and(|word| word == "cd")) {
            let below = unquoted(words.get(1)?);
            folder.extend(below.split('/').filter(|name| !["", "."].contains(name)).map(|name| format!("{name}/")));
        }
        let words = &steps[place];
        let part = |file: Option<&str>| match script_name(words) {
            Some(name) => {
                let path = file.unwrap_or(&folder);
                let mut packages = path.rmatch_indices('/').map(|(end, _)| &path[..=end]).chain([""]);
                packages.find_map(|package| Part::in_script(name, [folder.as_str(), package], file, tree))
            }
            None => Part::new(words, &folder, file, tree),
        };
        let is_kept = |test: &&String| tree.files.contains(test);
        let files = tests.iter().filter(is_kept).filter_map(|test| part(Some(test.as_str())));
        let joined = |steps: &[Vec<String>]| steps.iter().map(|words| words.join(" ")).collect_vec();
        Some(Self {
            before: joined(&steps[..place]),
            after: joined(&steps[place + 1..]),
            files: files.unique_by(|part| part.command(&[])).collect(),
            whole: part(None),
        })
    }

    /// The check with another command in place of the step that runs tests.
    pub(super) fn with(&self, command: &str) -> String {
        let (before, after) = (self.before.iter().map(String::as_str), self.after.iter().map(String::as_str));
        before.chain([command]).chain(after).join(" && ")
    }
}

/// The script in `npm test` or `bun run test:unit`. `bun test` is a runner, and no script.
fn script_name(words: &[String]) -> Option<&str> {
    let (manager, name) = match words {
        [manager, name] if manager != "bun" => (manager, name),
        [manager, run, name] if run == "run" => (manager, name),
        _ => return None,
    };
    (PACKAGE_MANAGERS.contains(&manager.as_str()) && name.starts_with("test")).then_some(name.as_str())
}

/// Whether an argument such as `tests`, `./...` or `src/*.test.ts` reaches a path.
fn reaches(argument: &str, path: &str) -> bool {
    let argument = argument.trim_start_matches("./");
    match argument.split_once('*').or_else(|| argument.split_once("...")) {
        Some((start, _)) => path.starts_with(start),
        None => argument == "." || Path::new(path).starts_with(argument),
    }
}

impl Part {
    /// `None` for a file that these words do not run.
    fn new(words: &[String], folder: &str, file: Option<&str>, tree: &Tree) -> Option<Self> {
        let (runner, start) = Runner::find(words)?;
        let picks = |index: usize| {
            let argument = unquoted(&words[index]);
            let path = argument.split("::").next().unwrap_or_default();
            let is_value = VALUED.split(' ').any(|option| option == words[index - 1]);
            !is_value && tree.files.iter().filter_map(|own| own.strip_prefix(folder)).any(|own| reaches(path, own))
        };
        let words = (0..words.len()).map(|index| (words[index].clone(), index >= start && picks(index))).collect_vec();
        let mut part = Self { runner, words, start, file: None, opening: None };
        if let Some(file) = file {
            let file = file.strip_prefix(folder).filter(|file| runner.is_test_file(file))?;
            let picked = part.words.iter().filter(|word| word.1).map(|word| unquoted(&word.0)).collect_vec();
            if !picked.is_empty() && !picked.iter().any(|argument| reaches(argument, file)) {
                return None;
            }
            part.file = Some(file.to_owned());
        }
        Some(part)
    }

    /// The script is spelt out, since arguments could only add to the paths that it names.
    fn in_script(name: &str, [folder, package]: [&str; 2], file: Option<&str>, tree: &Tree) -> Option<Self> {
        let below = quoted(&format!("./{}", package.strip_prefix(folder)?));
        let path = format!("{package}package.json");
        let manifest: Value = serde_json::from_str(&tree.files.contains(&path).then(|| (tree.text)(&path))??).ok()?;
        let mut steps = steps(manifest["scripts"][name].as_str()?)?;
        let part = Self::new(&steps.pop()?, package, file, tree)?;
        let earlier = steps.iter().map(|words| format!(" && {}", words.join(" "))).join("");
        Some(Self { opening: Some(format!("cd {below} && {TOOLS}{earlier}")), ..part })
    }

    /// The command for the named tests, or for all with no names.
    pub(super) fn command(&self, names: &[String]) -> String {
        // The names of pytest hold their files.
        let is_by_path = self.runner == Runner::Pytest && !names.is_empty();
        let is_replaced = self.file.is_some() || is_by_path;
        let mut words =
            self.words.iter().filter(|word| !(is_replaced && word.1)).map(|word| word.0.clone()).collect_vec();
        // What follows two dashes goes to the tests themselves, which is where Cargo wants names.
        let dashes = words.iter().skip(self.start).position(|word| word == "--");
        let mut rest = words.split_off(dashes.map_or(words.len(), |place| self.start + place));
        let by_file = self.file.iter().filter(|_| !is_by_path).flat_map(|file| self.runner.by_file(file));
        words.extend(by_file.map(|word| quoted(&word)));
        if !names.is_empty() {
            if self.runner == Runner::Cargo && rest.is_empty() {
                rest.push("--".to_owned());
            }
            let side = if self.runner == Runner::Cargo { &mut rest } else { &mut words };
            side.extend(self.runner.by_name(names).iter().map(|word| quoted(word)));
        }
        let command = words.iter().chain(&rest).join(" ");
        match &self.opening {
            Some(opening) => format!("({opening} && {command})"),
            None => command,
        }
    }
}
