//! Most scripts are only words and quotes joined by `&&`, `||`, `|` or `;`. Splitting those gives what the
//! grammar would, many times faster.

use super::step::{Joint, Step};

/// First words that start something other than a simple command.
const KEYWORDS: &[&str] = &[
    "!", "[", "[[", "case", "declare", "do", "done", "elif", "else", "esac", "export", "fi", "for", "function", "if",
    "local", "readonly", "select", "then", "typeset", "unset", "unsetenv", "until", "while",
];
/// The only redirections that need no grammar.
const ERROR_REDIRECTS: [&str; 2] = [" 2>&1", " 2>/dev/null"];

/// None where the script needs the grammar.
pub(super) fn steps(script: &str) -> Option<Vec<Step>> {
    let (mut steps, mut joint, mut rest) = (Vec::new(), Joint::Then, script);
    loop {
        let (command, after) = rest.split_at(command_length(rest)?);
        let first = command.split_whitespace().next()?;
        if first.contains('=') || KEYWORDS.contains(&first) {
            return None;
        }
        let hides_errors = after.starts_with(" 2>/dev/null");
        steps.push(Step { joint, words: shlex::split(command)?, hides_errors, ..Step::default() });
        let after = ERROR_REDIRECTS.iter().find_map(|redirect| after.strip_prefix(redirect)).unwrap_or(after);
        let after = after.trim_start_matches(' ');
        if after.is_empty() {
            return Some(steps);
        }
        let signs = [("&&", Joint::And), ("||", Joint::Or), ("|", Joint::Pipe), (";", Joint::Then)];
        (rest, joint) = signs.into_iter().find_map(|(sign, joint)| Some((after.strip_prefix(sign)?, joint)))?;
    }
}

/// The bytes up to the first joint or redirection of errors.
fn command_length(script: &str) -> Option<usize> {
    let mut quote = None;
    let mut bytes = script.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match (quote, byte) {
            (Some(open), _) if byte == open => quote = None,
            (Some(b'\''), _) => {}
            (_, b'\\') => drop(bytes.next()),
            (_, b'$' | b'`') => return None,
            (None, b'\'' | b'"') => quote = Some(byte),
            (None, b'|' | b'&' | b';') => return Some(at),
            (None, b'>') => return script[..at].strip_suffix(" 2").map(str::len),
            (None, b'<' | b'(' | b')' | b'{' | b'\n' | b'#') => return None,
            _ => {}
        }
    }
    Some(script.len())
}

#[cfg(test)]
mod tests {
    use super::super::syntax::by_grammar;
    use super::steps;

    #[test]
    fn splitting_gives_what_the_grammar_does() {
        for script in [
            "git status",
            "cd 'my app' && pytest -q 2>&1 | tail -5",
            r#"rg -n "a|b; c && d" src 2>/dev/null || echo none; ls"#,
            r"find . -name \*.rs -exec wc -l x \; | sort",
            "nl -ba a.py|sed -n '1,20p'",
        ] {
            assert_eq!(steps(script), Some(by_grammar(script)), "{script}");
        }
    }

    #[test]
    fn anything_else_is_left_to_the_grammar() {
        for script in [
            "echo a > b",
            "make 2> errors.log",
            "make 2>&1 >log",
            "sleep 5 &",
            "a |& b",
            "a &&",
            "for f in a b; do cat f; done",
            "export A=1 && make",
            "cd x && A=1 make",
            "echo \"$(date)\"",
            "echo 'open",
        ] {
            assert_eq!(steps(script), None, "{script}");
        }
    }
}
