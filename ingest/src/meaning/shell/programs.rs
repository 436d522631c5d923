//! What programs are, by name.

use super::options::{VALUE_OPTIONS, is_option};
use super::{cmdlets, runners};
use crate::meaning::paths::file_name;

/// Programs whose first operand says what they do.
#[rustfmt::skip]
const WITH_SUBCOMMANDS: &[&str] = &[
    "ant", "apt", "apt-get", "artisan", "astro", "aws", "bazel", "bazelisk", "biome", "brew", "buck2", "buf", "bun",
    "bundle", "cabal", "cargo", "cmake", "composer", "cypress", "dart", "dbt", "deno", "devbox", "django-admin", "docker",
    "docusaurus", "dotnet", "dune", "fastlane", "flutter", "forge", "gcloud", "gh", "git", "gleam", "go", "golangci-lint",
    "gradle", "gradlew", "hatch", "helm", "just", "kubectl", "lefthook", "lein", "lerna", "mage", "make", "manage.py",
    "melos", "meson", "mill", "mise", "mix", "mkdocs", "moon", "mvn", "mvnw", "nest", "next", "ng", "npm", "nuxi", "nuxt",
    "nix", "nx", "pants", "pip", "pip3", "pixi", "playwright", "pnpm", "poe", "poetry", "pre-commit", "prek", "prisma",
    "pyrefly", "rails", "rake", "react-scripts", "rebar3", "ruff", "rush", "sail", "sbt", "sqlfluff", "srb", "stack",
    "swift", "systemctl", "task", "terraform", "tofu", "turbo", "ty", "uv", "vite", "vitepress", "yarn", "zig",
];
/// Programs whose first operand is a script.
const INTERPRETERS: &[&str] =
    &["python", "node", "bash", "sh", "zsh", "ruby", "perl", "php", "tsx", "ts-node", "elixir"];
/// Options by which an interpreter runs no script.
const INLINE_OPTIONS: &[&str] = &["-c", "-e", "-p", "--eval", "--print", "-"];
/// Options of interpreters whose value can look like a script.
const PATH_OPTIONS: &[&str] =
    &["-I", "-r", "--require", "--import", "--loader", "--experimental-loader", "--env-file", "--tsconfig"];
/// Letters that the name of a module or folder is joined to, as in `-Mfeature` and `-rdate`.
const NAMING_LETTERS: [char; 4] = ['I', 'M', 'm', 'r'];
/// Scripts that an interpreter runs, and that are programs in their own right.
const SCRIPTS: &[&str] = &["manage.py", "artisan", "phpunit", "phpstan", "pest"];
const WINDOWS_ENDINGS: [&str; 3] = [".exe", ".cmd", ".bat"];

/// A simple command with its runners taken off.
pub(super) struct Invocation<'a> {
    /// Without its folder, or a version such as that of `python3.12` or `biome@2`.
    pub(super) program: &'a str,
    spelled: &'a str,
    pub(super) arguments: &'a [String],
}

impl<'a> Invocation<'a> {
    pub(super) fn of(mut words: &'a [String]) -> Option<Self> {
        loop {
            let (spelled, arguments) = words.split_first()?;
            let spelled = file_name(spelled);
            let spelled = WINDOWS_ENDINGS.iter().find_map(|ending| spelled.strip_suffix(ending)).unwrap_or(spelled);
            let program = match spelled.split_once('@') {
                _ if spelled.starts_with("python") || spelled == "py" => "python",
                Some((name, _)) if !name.is_empty() => name,
                _ => cmdlets::cmdlet(spelled).unwrap_or(spelled),
            };
            let started = match (program, arguments) {
                ("python", [flag, module @ ..]) if flag == "-m" && !module.is_empty() => Some(module),
                ("python" | "php", [script, ..]) if SCRIPTS.contains(&file_name(script)) => Some(arguments),
                _ => runners::started(program, arguments),
            };
            let Some(started) = started else { return Some(Self { program, spelled, arguments }) };
            words = started;
        }
    }

    pub(super) fn has(&self, options: &[&str]) -> bool {
        self.arguments.iter().any(|word| options.contains(&word.as_str()))
    }

    /// The arguments that are neither options nor the values of the options given.
    pub(super) fn operands(&self, value_options: &[&str]) -> Vec<&'a str> {
        let mut operands = Vec::new();
        let mut words = self.arguments.iter().map(String::as_str);
        while let Some(word) = words.next() {
            match word {
                "--" => operands.extend(words.by_ref()),
                _ if value_options.contains(&word) => drop(words.next()),
                _ if !is_option(word) => operands.push(word),
                _ => {}
            }
        }
        operands
    }

    /// The value of the first of these options.
    pub(super) fn value_of(&self, options: &[&str]) -> Option<&'a str> {
        self.arguments.iter().skip_while(|word| !options.contains(&word.as_str())).nth(1).map(String::as_str)
    }

    /// Whether an interpreter is given code in place of a script. The options after a script are that script's.
    fn has_inline_code(&self) -> bool {
        let code_letters: &[char] = match self.program {
            "perl" => &['e', 'E'],
            "ruby" | "node" | "tsx" | "ts-node" => &['e'],
            "php" => &['r'],
            _ => &['c'],
        };
        let are_switches = |letters: &str| {
            letters.bytes().all(|byte| byte.is_ascii_alphanumeric()) && !letters.starts_with(NAMING_LETTERS)
        };
        let mut before = "";
        for word in self.arguments.iter().map(String::as_str) {
            let joined = word.strip_prefix('-').and_then(|letters| letters.strip_suffix(code_letters));
            if INLINE_OPTIONS.contains(&word) || joined.is_some_and(are_switches) {
                return true;
            }
            let is_value = is_option(before) && (PATH_OPTIONS.contains(&before) || !word.contains(['.', '/', '\\']));
            if !is_option(word) && !is_value {
                return false;
            }
            before = word;
        }
        false
    }

    /// The subcommand, task or script: `commit`, `run build`, `tools/check.py`.
    pub(super) fn subject(&self) -> Vec<&'a str> {
        if INTERPRETERS.contains(&self.program) {
            return self.operands(&[]).into_iter().take(usize::from(!self.has_inline_code())).collect();
        }
        if !WITH_SUBCOMMANDS.contains(&self.program)
            || (self.program == "bun" && self.arguments.first().is_some_and(|flag| flag == "-e"))
        {
            return Vec::new();
        }
        // To pnpm, `-w` is the workspace's root and takes no value.
        let value_options: &[&str] = match self.program {
            "npm" => &["-w", "--workspace", "--prefix", "-C"],
            "gh" => &["-f", "-F", "-p", "-q", "--jq", "-t", "--template"],
            _ => VALUE_OPTIONS,
        };
        let mut operands = self.operands(value_options);
        operands.retain(|word| !word.starts_with('+') && !word.contains('='));
        if self.program == "yarn" && operands.len() > 2 && operands[0] == "workspace" {
            operands.drain(..2);
        }
        let has_task = self.program == "gh"
            || matches!((self.program, operands.first()), ("deno", Some(&"task")) | ("nix", Some(&"flake")))
            || (matches!(operands.first(), Some(&("run" | "run-script")))
                && !matches!(self.program, "cargo" | "go" | "docker" | "golangci-lint"));
        operands.truncate(if has_task { 2 } else { 1 });
        operands
    }

    pub(super) fn target(&self) -> String {
        [self.spelled].into_iter().chain(self.subject()).collect::<Vec<_>>().join(" ")
    }

    /// The target and the names of the options, which hold none of the user's text.
    pub(super) fn outline(&self) -> String {
        let is_name = |name: &&str| {
            is_option(name) && name.len() <= 32 && name.bytes().all(|byte| byte == b'-' || byte.is_ascii_alphabetic())
        };
        let names = self.arguments.iter().filter_map(|word| word.split('=').next()).filter(is_name);
        names
            .filter(|name| name.starts_with("--") || name.len() <= 4)
            .fold(self.target(), |outline, name| outline + " " + name)
    }
}

#[cfg(test)]
mod tests {
    use super::super::command_outline;

    #[test]
    fn inline_code_is_no_script_or_subcommand() {
        for (line, outline) in [
            ("perl -pe s/tax/vat/ cart.py", "perl -pe"),
            ("php -r 'echo 1;'", "php -r"),
            ("gh api --jq .title graphql", "gh api graphql --jq"),
            ("ruby -w seed.rb", "ruby seed.rb -w"),
            ("perl -0777pe s/tax/vat/ cart.py", "perl"),
            ("node --import ./setup.js -pe total", "node --import -pe"),
            ("python -W ignore -c pass", "python -W -c"),
            ("ruby -rdate seed.rb", "ruby seed.rb"),
            ("python -u tools/check.py --print", "python tools/check.py -u --print"),
            ("php deploy.php -r prod", "php deploy.php -r"),
            ("perl run_tests.pl -file a", "perl run_tests.pl"),
        ] {
            assert_eq!(command_outline(line).as_deref(), Some(outline));
        }
    }
}
