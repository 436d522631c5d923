//! Finds the `tools.<name>(…)` calls in a code-mode script, with as much of their arguments as is literal.
//!
//! It does not run the script: a call in a loop is found once, and a computed argument is null.

use std::iter::Peekable;
use std::str::CharIndices;

use serde_json::{Map, Value};

use crate::HashMap;

const DEEPEST_LITERAL: usize = 32;

#[derive(Clone)]
pub(super) struct Planned {
    pub(super) tool: String,
    pub(super) arguments: Value,
}

#[derive(Debug, PartialEq)]
enum Token<'a> {
    Word(&'a str),
    Text(String),
    Sign(char),
}

pub(super) fn planned_calls(source: &str) -> Vec<Planned> {
    use Token::{Sign, Word};
    let tokens = tokens(source);
    let mut constants = HashMap::default();
    let mut planned = Vec::new();
    for start in 0..tokens.len() {
        match &tokens[start..] {
            [Word("const" | "let" | "var"), Word(name), Sign('='), rest @ ..] => {
                let value = literal(rest, &constants, 0).0;
                constants.insert(*name, value);
            }
            [Word("tools"), Sign('.'), Word(tool), Sign('('), rest @ ..] => {
                planned.push(Planned { tool: (*tool).to_owned(), arguments: literal(rest, &constants, 0).0 });
            }
            _ => {}
        }
    }
    planned
}

/// The value at the start of the tokens, and the tokens after it.
fn literal<'t, 'a>(
    tokens: &'t [Token<'a>],
    constants: &HashMap<&str, Value>,
    depth: usize,
) -> (Value, &'t [Token<'a>]) {
    use Token::{Sign, Text, Word};
    let (value, rest) = match tokens {
        [Text(text), rest @ ..] => (Value::from(text.as_str()), rest),
        [Word(word), rest @ ..] => {
            // Objects that each hold the one before twice would double with every line.
            let known = constants.get(word).filter(|value| depth == 0 || !value.is_object());
            (known.cloned().or_else(|| serde_json::from_str(word).ok()).unwrap_or_default(), rest)
        }
        [Sign('{'), inside @ ..] if depth < DEEPEST_LITERAL => {
            let (mut fields, mut rest) = (Map::new(), inside);
            loop {
                let (name, value) = match rest {
                    [Word(name), Sign(':'), value @ ..] => (*name, value),
                    [Text(name), Sign(':'), value @ ..] => (name.as_str(), value),
                    [Word(name), ..] => (*name, rest),
                    _ => ("", rest),
                };
                let (value, after) = literal(value, constants, depth + 1);
                fields.extend((!value.is_null()).then(|| (name.to_owned(), value)));
                match skip_expression(after) {
                    [Sign(','), next @ ..] => rest = next,
                    end => break (Value::Object(fields), end.get(1..).unwrap_or_default()),
                }
            }
        }
        _ => return (Value::Null, tokens),
    };
    let is_computed = matches!(rest.first(), Some(Sign('+' | '.' | '(' | '[' | '?')));
    (if is_computed { Value::Null } else { value }, rest)
}

/// The tokens from the next comma or closing bracket that is not nested.
fn skip_expression<'t, 'a>(tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    let mut depth = 0;
    let end = tokens.iter().position(|token| {
        match token {
            Token::Sign('(' | '[' | '{') => depth += 1,
            Token::Sign(')' | ']' | '}') => depth -= 1,
            _ => {}
        }
        depth < 0 || (depth == 0 && *token == Token::Sign(','))
    });
    &tokens[end.unwrap_or(tokens.len())..]
}

fn tokens(source: &str) -> Vec<Token<'_>> {
    let is_word = |character: char| character.is_alphanumeric() || matches!(character, '_' | '$');
    let mut tokens = Vec::new();
    let mut characters = source.char_indices().peekable();
    while let Some((start, character)) = characters.next() {
        let rest = &source[start..];
        let mut skip_to = |length: usize| while characters.next_if(|&(index, _)| index < start + length).is_some() {};
        if rest.starts_with("//") {
            skip_to(rest.find('\n').unwrap_or(rest.len()));
        } else if rest.starts_with("/*") {
            skip_to(rest.find("*/").map_or(rest.len(), |end| end + 2));
        } else if is_word(character) {
            let length = rest.find(|character| !is_word(character)).unwrap_or(rest.len());
            skip_to(length);
            tokens.push(Token::Word(&rest[..length]));
        } else if matches!(character, '"' | '\'' | '`') {
            tokens.push(Token::Text(string(&mut characters, character)));
        } else if !character.is_whitespace() {
            tokens.push(Token::Sign(character));
        }
    }
    tokens
}

/// The rest of a quoted string. Only a template goes past its line, so a quote in a regular
/// expression misleads for one line at most.
pub(crate) fn string(characters: &mut Peekable<CharIndices>, quote: char) -> String {
    let mut text = String::new();
    while let Some((_, character)) = characters.next_if(|&(_, character)| character != '\n' || quote == '`') {
        if character == quote {
            break;
        }
        let escaped = (character == '\\').then(|| characters.next()).flatten();
        text.push(match escaped.map(|(_, escaped)| escaped) {
            None => character,
            Some('n') => '\n',
            Some('r') => '\r',
            Some('t') => '\t',
            Some(base @ ('x' | 'u')) => {
                let digits: String =
                    characters.by_ref().take(if base == 'x' { 2 } else { 4 }).map(|(_, digit)| digit).collect();
                u32::from_str_radix(&digits, 16).ok().and_then(char::from_u32).unwrap_or(char::REPLACEMENT_CHARACTER)
            }
            Some(other) => other,
        });
    }
    text
}
