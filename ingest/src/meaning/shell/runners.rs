//! Programs that only start another.

use super::options::{VALUE_OPTIONS, is_option};

/// The words that name each, and its options that take a value.
const RUNNERS: &[(&[&str], &[&str])] = &[
    (&["uv", "run"], UV_OPTIONS),
    (&["uv", "tool", "run"], UV_OPTIONS),
    (&["uvx"], UV_OPTIONS),
    (&["poetry", "run"], &[]),
    (&["pipenv", "run"], &[]),
    (&["pipx", "run"], &["--spec"]),
    (&["pdm", "run"], &[]),
    (&["rye", "run"], &[]),
    (&["conda", "run"], &["-n", "--name", "-p"]),
    (&["mamba", "run"], &["-n", "--name", "-p"]),
    (&["micromamba", "run"], &["-n", "--name", "-p"]),
    (&["bundle", "exec"], &[]),
    (&["composer", "exec"], &[]),
    (&["mise", "exec"], &[]),
    (&["asdf", "exec"], &[]),
    (&["pyenv", "exec"], &[]),
    (&["rbenv", "exec"], &[]),
    (&["direnv", "exec"], &[]),
    (&["rustup", "run"], &[]),
    (&["volta", "run"], &["--node"]),
    (&["npx"], &["-p", "--package", "--prefix", "-w"]),
    (&["bunx"], &[]),
    (&["bun", "x"], &[]),
    (&["npm", "exec"], &["-w", "--workspace"]),
    (&["pnpm", "exec"], &[]),
    (&["pnpm", "dlx"], &[]),
    (&["pnpx"], &[]),
    (&["yarn", "exec"], &[]),
    (&["yarn", "dlx"], &[]),
    (&["corepack"], &[]),
    (&["cross-env"], &[]),
    (&["env-cmd"], &["-f", "-e"]),
    (&["c8"], &[]),
    (&["nyc"], &[]),
    (&["fvm"], &[]),
    (&["xcrun"], &["--sdk"]),
    (&["rtk", "proxy"], &[]),
    (&["rtk", "test"], &[]),
    (&["rtk"], &[]),
    (&["coverage", "run"], &[]),
    (&["docker", "exec"], CONTAINER_OPTIONS),
    (&["docker", "compose", "exec"], CONTAINER_OPTIONS),
    (&["docker", "compose", "run"], CONTAINER_OPTIONS),
    (&["docker-compose", "exec"], CONTAINER_OPTIONS),
    (&["docker-compose", "run"], CONTAINER_OPTIONS),
    (&["podman", "exec"], CONTAINER_OPTIONS),
    (&["ddev", "exec"], &[]),
    (&["sudo"], &["-u"]),
    (&["env"], &["-u", "-C"]),
    (&["time"], &[]),
    (&["timeout"], &["-k", "-s"]),
    (&["gtimeout"], &["-k", "-s"]),
    (&["nice"], &["-n"]),
    (&["nohup"], &[]),
    (&["stdbuf"], &[]),
    (&["caffeinate"], &[]),
    (&["exec"], &[]),
    (&["xvfb-run"], &["-s"]),
    (&["xargs"], &["-n", "-I", "-P", "-L", "-d"]),
];
const CONTAINER_OPTIONS: &[&str] = &["-e", "--env", "-u", "--user", "-w", "--workdir", "-v", "--volume", "--name"];
#[rustfmt::skip]
const UV_OPTIONS: &[&str] = &[
    "--with", "--from", "--python", "-p", "--project", "--directory", "--group", "--extra", "--package", "--env-file",
];
/// Runners whose first operand is a container, a folder or a toolchain.
const WITH_A_PLACE: [&str; 5] = ["docker", "docker-compose", "podman", "direnv", "rustup"];

/// Runners with any number of operands of their own: the words that name each, and those that may end its part.
const SEPARATED: &[(&[&str], &[&str])] = &[
    (&["doppler", "run"], &["--"]),
    (&["infisical", "run"], &["--"]),
    (&["op", "run"], &["--"]),
    (&["aws-vault", "exec"], &["--"]),
    (&["dotenv"], &["--"]),
    (&["dotenvx", "run"], &["--"]),
    (&["mise", "exec"], &["--"]),
    (&["mise", "x"], &["--"]),
    (&["devbox", "run"], &["--"]),
    (&["devenv", "shell"], &["--"]),
    (&["nix", "develop"], &["-c", "--command"]),
    (&["nix", "shell"], &["-c", "--command"]),
];

/// The words from the first that is not an option or an option's value.
pub(super) fn past_options<'a>(mut words: &'a [String], value_options: &[&str]) -> &'a [String] {
    while let [first, after @ ..] = words
        && is_option(first)
    {
        words = after.get(usize::from(value_options.contains(&first.as_str()))..).unwrap_or_default();
    }
    words
}

/// The arguments after a runner's name, between whose words options can stand: `pnpm --filter web exec`.
fn after_name<'a>(name: &[&str], program: &str, arguments: &'a [String]) -> Option<&'a [String]> {
    if name[0] != program {
        return None;
    }
    name[1..].iter().try_fold(arguments, |rest, word| {
        past_options(rest, VALUE_OPTIONS)
            .split_first()
            .filter(|(first, _)| first.as_str() == *word)
            .map(|(_, rest)| rest)
    })
}

/// The command that a runner starts. None for any other program, and for a runner that starts nothing.
pub(super) fn started<'a>(program: &str, arguments: &'a [String]) -> Option<&'a [String]> {
    let separated = SEPARATED.iter().find_map(|(name, separators)| {
        let rest = after_name(name, program, arguments)?;
        let end = rest.iter().position(|word| separators.contains(&word.as_str()))?;
        Some((&rest[end + 1..], &[][..]))
    });
    let (mut rest, value_options): (&[String], &[&str]) = separated.or_else(|| {
        RUNNERS.iter().find_map(|(name, options)| Some((after_name(name, program, arguments)?, *options)))
    })?;
    // Options, assignments, and the time that `timeout` takes.
    while let [first, after @ ..] = rest
        && (is_option(first)
            || first.contains('=')
            || (program.ends_with("timeout") && first.starts_with(|character: char| character.is_ascii_digit())))
    {
        rest = after.get(usize::from(value_options.contains(&first.as_str()))..).unwrap_or_default();
    }
    rest.get(usize::from(WITH_A_PLACE.contains(&program))..).filter(|rest| !rest.is_empty())
}
