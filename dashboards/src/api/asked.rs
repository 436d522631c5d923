//! What a GET asks for, and how its rows are paged and sent.

use std::str::FromStr;
use std::sync::Arc;

use axum::Json;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use tracewheel_engine::{Answer, Engine, Notation, Pieces, Slice, Steps, View};

use crate::access::Caller;
use crate::error::Failure;

pub(super) type Reply<T = Answer> = Result<T, Failure>;

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Text,
    /// It can be given several times.
    Texts,
    Number,
    Flag,
}

/// A name, its kind, and what it means.
#[derive(Clone, Copy)]
pub(super) struct Parameter(pub(super) &'static str, pub(super) Kind, pub(super) &'static str);

pub(super) const PAGING: &[Parameter] = &[
    Parameter("offset", Kind::Number, "The rows to skip. With this or `limit`, `summary.total_rows` counts them all."),
    Parameter("limit", Kind::Number, "The most rows to give."),
    Parameter("format", Kind::Text, "`json`, or `csv` for a download of the rows."),
];

pub(super) const SLICE: &[Parameter] = &[
    Parameter("where", Kind::Texts, "A filter, as `K=V` or `K!=V`. Values of one key are alternatives."),
    Parameter("since", Kind::Text, "The first day, week, month or time."),
    Parameter("until", Kind::Text, "The last day, week, month or time, which is included."),
];

#[derive(Clone)]
pub(super) struct Asked {
    caller: Caller,
    pub(super) engine: Arc<Engine>,
    /// The name or id in the path.
    pub(super) id: String,
    pairs: Vec<(String, String)>,
}

impl Asked {
    /// A mistyped option is refused, or its filter would be dropped without a word.
    pub(super) fn new(caller: Caller, id: String, pairs: Vec<(String, String)>, known: &[Parameter]) -> Reply<Self> {
        let known: Vec<&str> = known.iter().map(|option| option.0).collect();
        match pairs.iter().find(|(name, _)| !known.contains(&&**name)) {
            Some((name, _)) => {
                Err(Failure::bad_request(format!("no option is named `{name}`; there are: {}", known.join(", "))))
            }
            None => Ok(Self { engine: caller.engine(), caller, id, pairs }),
        }
    }

    pub(super) async fn view(&self) -> Reply<Arc<View>> {
        Ok(self.engine.view().await?)
    }

    pub(super) fn all(&self, name: &str) -> Vec<String> {
        self.pairs.iter().filter(|pair| pair.0 == name && !pair.1.is_empty()).map(|pair| pair.1.clone()).collect()
    }

    pub(super) fn one(&self, name: &str) -> Option<&str> {
        self.pairs.iter().rfind(|pair| pair.0 == name && !pair.1.is_empty()).map(|pair| &*pair.1)
    }

    /// `takes` says in words what the option takes, for the refusal of anything else.
    pub(super) fn parsed<T: FromStr>(&self, name: &str, takes: &str) -> Reply<Option<T>> {
        self.one(name).map(str::parse).transpose().map_err(|_| Failure::bad_request(format!("`{name}` takes {takes}")))
    }

    pub(super) fn number<T: FromStr>(&self, name: &str) -> Reply<Option<T>> {
        self.parsed(name, "a whole number")
    }

    pub(super) fn flag(&self, name: &str) -> Reply<bool> {
        Ok(self.parsed::<bool>(name, "true or false")?.unwrap_or(false))
    }

    pub(super) fn slice(&self) -> Slice {
        Slice { filters: self.all("where"), since: self.all("since").pop(), until: self.all("until").pop() }
    }

    /// For a list that is cut short by default: how many rows reach to the end of the page.
    pub(super) fn rows_needed(&self, usual_limit: usize) -> Reply<usize> {
        Ok(self.number("limit")?.unwrap_or(usual_limit).saturating_add(self.number("offset")?.unwrap_or(0)))
    }

    pub(super) fn present(&self, mut answer: Answer) -> Reply<Response> {
        self.caller.redact(&mut answer);
        let (offset, limit) = (self.number("offset")?, self.number("limit")?);
        if offset.or(limit).is_some() {
            answer.summary.entry("total_rows").or_insert(answer.rows.len().into());
            answer.rows = answer.rows.into_iter().skip(offset.unwrap_or(0)).take(limit.unwrap_or(usize::MAX)).collect();
        }
        Ok(if self.is_csv()? { csv_download(answer.to_csv()?) } else { Json(answer).into_response() })
    }

    /// Pages a replay as it is read, so that only the text that is sent is held.
    pub(super) async fn present_steps(&self, mut steps: Steps) -> Reply<Response> {
        let (offset, limit): (Option<usize>, Option<usize>) = (self.number("offset")?, self.number("limit")?);
        let first = offset.unwrap_or(0);
        let wanted = first..first.saturating_add(limit.unwrap_or(usize::MAX));
        let is_csv = self.is_csv()?;
        let mut pieces = Pieces::new(if is_csv { Notation::Csv } else { Notation::Json }, &steps.about.columns);
        let (mut text, mut total) = (String::new(), 0);
        while let Some(rows) = steps.more().await? {
            let numbers = total..total + rows.len();
            total = numbers.end;
            let rows = numbers.zip(rows).filter(|(number, _)| wanted.contains(number)).map(|(_, row)| row);
            let mut part = Answer { rows: rows.collect(), ..Answer::default() };
            self.caller.redact(&mut part);
            text += &pieces.rows(part.rows)?;
        }
        self.caller.redact(&mut steps.about);
        if offset.or(limit).is_some() {
            steps.about.summary.insert("total_rows".to_owned(), total.into());
        }
        text += &pieces.end(&steps.about)?;
        Ok(if is_csv {
            csv_download(text)
        } else {
            ([(header::CONTENT_TYPE, "application/json")], text).into_response()
        })
    }

    fn is_csv(&self) -> Reply<bool> {
        match self.one("format") {
            None | Some("json") => Ok(false),
            Some("csv") => Ok(true),
            Some(_) => Err(Failure::bad_request("`format` is json or csv")),
        }
    }
}

fn csv_download(text: String) -> Response {
    download("text/csv; charset=utf-8", "attachment; filename=tracewheel.csv", text)
}

pub(super) fn download(media_type: &'static str, disposition: &'static str, text: String) -> Response {
    ([(header::CONTENT_TYPE, media_type), (header::CONTENT_DISPOSITION, disposition)], text).into_response()
}
