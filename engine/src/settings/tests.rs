//! Holds `tracewheel.example.toml` to the settings that exist. Each of its lines is also a case of a mistyped setting.

use super::*;

/// The sections whose keys are the user's own names.
const OPEN_SECTIONS: [&str; 7] =
    ["repositories", "teams", "prices", "rules.tools", "rules.errors", "rules.models", "rules.projects"];

struct Line {
    section: String,
    text: String,
}

fn example() -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../tracewheel.example.toml")).unwrap()
}

/// The example's lines with every setting switched on, and without the prose, which has a space after its `#`.
fn switched_on() -> Vec<Line> {
    let mut section = String::new();
    let line = |text: &str| {
        let text = text.strip_prefix('#').filter(|rest| !rest.starts_with(' ')).unwrap_or_default();
        if text.starts_with('[') {
            section = text.trim_matches(['[', ']']).to_owned();
        }
        Line { section: section.clone(), text: text.to_owned() }
    };
    example().lines().map(line).collect()
}

/// The error, if there is one, with one line replaced. It must name that line.
#[track_caller]
fn error_with(lines: &[Line], index: usize, changed: &str) -> Option<String> {
    let text = lines.iter().enumerate().map(|(at, line)| if at == index { changed } else { &line.text }).join("\n");
    let error = toml::from_str::<Settings>(&text).err()?.to_string();
    assert!(error.contains(&format!("line {},", index + 1)), "{changed}\n{error}");
    Some(error)
}

#[test]
fn the_example_changes_nothing_as_it_is_and_loads_when_switched_on() {
    assert!(example().parse::<toml::Table>().unwrap().is_empty());
    let settings: Settings = toml::from_str(&switched_on().iter().map(|line| &line.text).join("\n")).unwrap();
    assert_eq!(settings.thresholds, Some(Thresholds::default()));
}

/// The error lists the names that a section takes, which shows what the example lacks.
#[test]
fn a_mistyped_name_is_an_error_with_its_line_and_the_example_misses_no_name() {
    let lines = switched_on();
    let is_shown = |section: &str, name: &str| {
        let below = format!("{section}.{name}.");
        lines.iter().any(|line| {
            format!("{}.", line.section).starts_with(below.trim_start_matches('.'))
                || (line.section == section && format!(" {}", line.text).contains(&format!(" {name} = ")))
        })
    };
    for (index, Line { section, text }) in lines.iter().enumerate() {
        let own_names = usize::from(OPEN_SECTIONS.contains(&section.as_str()));
        for (end, _) in text.match_indices(" = ").skip(own_names) {
            let mistyped = format!("{}x{}", &text[..end], &text[end..]);
            let error = error_with(&lines, index, &mistyped).unwrap_or_else(|| panic!("{mistyped} was taken"));
            let (_, names) = error.split_once(", expected ").unwrap_or_else(|| panic!("{error}"));
            for name in names.split('`').skip(1).step_by(2) {
                assert!(is_shown(section, name), "the example lacks `{name}` in [{section}]");
            }
        }
    }
}

#[test]
fn a_value_of_the_wrong_type_is_an_error_with_its_line() {
    let lines = switched_on();
    for (index, line) in lines.iter().enumerate() {
        if let Some((name, _)) = line.text.split_once(" = ") {
            assert!(error_with(&lines, index, &format!("{name} = [[true]]")).is_some(), "{name} took anything");
        }
    }
}

#[test]
fn a_command_rule_that_cannot_match_is_an_error_at_its_section() {
    let error = toml::from_str::<Settings>("\n[guardrails]\ndenied_commands = ['npx']").unwrap_err().to_string();
    assert!(error.contains("line 2,") && error.contains("`npx`"), "{error}");
}
