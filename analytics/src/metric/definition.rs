//! A metric's file: the header that describes it, and the query below.

use std::collections::HashMap;
use std::sync::LazyLock;

use datafusion::sql::sqlparser::dialect::GenericDialect;
use datafusion::sql::sqlparser::tokenizer::{Token, Tokenizer};
use serde::Serialize;
use tracewheel_queries::Query;

use crate::aggregate::Formula;
use crate::error::no_such;
use crate::slice::plain_name;

const KEYS: [&str; 9] =
    ["title", "definition", "unit", "worse", "across_agents", "headline", "counts", "splits", "limits"];

const UNITS: [&str; 8] = ["rate", "ratio", "count", "tokens", "ms", "minutes", "usd", "score"];

/// The built-in files, read once and with no setting written in.
pub(crate) static BUILT_IN: LazyLock<Vec<(Query, Result<Metric, String>)>> = LazyLock::new(|| {
    tracewheel_queries::metrics().into_iter().map(|query| (query, Metric::read(query.name, query.sql, None))).collect()
});

#[derive(Clone, Debug, Serialize)]
pub struct Metric {
    pub name: String,
    pub title: String,
    /// One sentence.
    pub definition: String,
    pub unit: String,
    /// `higher` or `lower`, where one of them is.
    pub worse: Option<String>,
    /// Whether it means the same in different agents.
    pub across_agents: bool,
    pub is_headline: bool,
    /// What the denominator counts, in the plural.
    pub counts: String,
    /// What it cannot see.
    pub limits: Option<String>,
    /// The guardrail settings that it needs one of, while none is set.
    pub lacks: Option<&'static str>,
    /// The dimensions that only the numerator has. Their groups share one denominator.
    #[serde(skip)]
    pub(crate) splits: Vec<String>,
    /// The whole file, with the settings' values written in.
    pub(crate) sql: String,
    /// Where it is, if it is the user's own.
    #[serde(skip)]
    pub(crate) file: Option<std::path::PathBuf>,
    /// Whether a session's rows are the same whichever other sessions there are, and whenever it is asked.
    #[serde(skip)]
    pub(crate) is_local: bool,
    /// Its parts, if its query only picks rows of one table.
    #[serde(skip)]
    pub(crate) formula: Option<Formula>,
}

impl Metric {
    /// `text` is the file, with the settings' values written in.
    pub(crate) fn read(name: &str, text: &str, lacks: Option<&'static str>) -> Result<Self, String> {
        let mut header = Header::read(text)?;
        let metric = Self {
            name: name.to_owned(),
            title: header.required("title")?,
            definition: header.required("definition")?,
            unit: header.choice("unit", &UNITS)?.ok_or("line 1: the header lacks `unit`")?,
            worse: header.choice("worse", &["higher", "lower"])?,
            across_agents: header.is_yes("across_agents")?,
            is_headline: header.is_yes("headline")?,
            counts: header.optional("counts").unwrap_or_else(|| "rows".to_owned()),
            limits: header.optional("limits"),
            splits: header.optional("splits").iter().flat_map(|names| names.split(',')).map(plain_name).collect(),
            sql: without_final_semicolon(text),
            file: None,
            is_local: true,
            formula: None,
            lacks,
        };
        let formula = Formula::of(&metric.sql, &metric.unit).map(|formula| formula.split_by(&metric.splits));
        Ok(Self { formula, ..metric })
    }

    /// For a metric of calls that has a formula, one whose sums are of one kind of tool, or else of all.
    pub(crate) fn of_kind(&self, kind: Option<&'static str>) -> Self {
        let narrower = self.formula.as_ref().zip(kind).map(|(formula, kind)| formula.of_kind(kind));
        Self { formula: narrower.or_else(|| self.formula.clone()), ..self.clone() }
    }
}

/// The query becomes part of a larger one. A comment may follow the semicolon, or hold one.
fn without_final_semicolon(text: &str) -> String {
    let tokens = Tokenizer::new(&GenericDialect {}, text).tokenize_with_location().unwrap_or_default();
    let code = tokens.iter().rev().filter(|found| !matches!(found.token, Token::Whitespace(_)));
    let Some(end) = code.take_while(|found| found.token == Token::SemiColon).last().map(|found| found.span.start)
    else {
        return text.trim_end().to_owned();
    };
    let mut lines = text.split_inclusive('\n');
    let mut kept: String = lines.by_ref().take((end.line as usize).saturating_sub(1)).collect();
    kept.extend(lines.flat_map(str::chars).take((end.column as usize).saturating_sub(1)));
    kept
}

/// The opening comment: `-- key: value`, with a long value continued on indented lines. Each value has its line.
struct Header(HashMap<&'static str, (usize, String)>);

impl Header {
    fn read(text: &str) -> Result<Self, String> {
        let mut fields: Vec<(&str, (usize, String))> = Vec::new();
        let mut last_number = 0;
        for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !matches!(line.trim(), "" | "--")) {
            let Some(line) = line.trim_start().strip_prefix("--") else { break };
            let (key, value) = line.split_once(':').unwrap_or((line, ""));
            let known = KEYS.into_iter().find(|known| *known == plain_name(key));
            let is_prose = !line.contains(':') || key.trim().contains(' ');
            match (fields.last_mut(), known) {
                (Some((_, (_, last))), _) if line.starts_with("  ") => last.extend([" ", line.trim()]),
                (_, Some(key)) => fields.push((key, (number, value.trim().to_owned()))),
                // After an empty line, a comment is about the query.
                (Some(_), None) if is_prose && number > last_number + 1 => break,
                _ => return Err(format!("line {number}: {}", no_such("header field", key.trim(), KEYS))),
            }
            last_number = number;
        }
        Ok(Self(fields.into_iter().collect()))
    }

    fn optional(&mut self, key: &str) -> Option<String> {
        self.0.remove(key).map(|(_, value)| value).filter(|value| !value.is_empty())
    }

    fn required(&mut self, key: &str) -> Result<String, String> {
        self.optional(key).ok_or_else(|| format!("line 1: the header lacks `{key}`"))
    }

    fn choice(&mut self, key: &str, valid: &[&str]) -> Result<Option<String>, String> {
        match self.0.remove(key).map(|(line, value)| (line, value.to_lowercase())) {
            Some((line, value)) if !valid.contains(&&*value) => {
                Err(format!("line {line}: {}", no_such(&format!("value of `{key}`"), &value, valid)))
            }
            found => Ok(found.map(|(_, value)| value)),
        }
    }

    fn is_yes(&mut self, key: &str) -> Result<bool, String> {
        Ok(self.choice(key, &["yes", "no"])?.is_some_and(|value| value == "yes"))
    }
}
