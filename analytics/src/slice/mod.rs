//! Groupings and filters, as SQL over any query that has a facts table's columns.

mod dimension;
mod keys;
mod values;
mod written;

use std::ops::Range;

use datafusion::common::ScalarValue;
use itertools::Itertools;

pub use dimension::dimension_names;
pub(crate) use dimension::{Dimension, Source, available, can_narrow, is_on, key_of, plain_name};
use keys::Joins;
pub(crate) use values::pick;

use crate::aggregate::QUARTER_MS;
use crate::view::Parameters;
use crate::{Error, Result, View, Week, calendar};

/// The rows that a question is about, as the user typed them.
#[derive(Clone, Debug, Default)]
pub struct Slice {
    /// Each `K=V` or `K!=V`. Several values for one key are alternatives, and an empty one means unknown.
    /// A day, a week or a month can be a range, `FIRST..LAST`.
    pub filters: Vec<String>,
    /// The first day, week, month or instant.
    pub since: Option<String>,
    /// The last, which is included.
    pub until: Option<String>,
}

impl Slice {
    /// The slice with more filters.
    pub(crate) fn and(&self, filters: &[String]) -> Self {
        Self { filters: [&self.filters, filters].concat(), ..self.clone() }
    }

    /// Its rows of one kind of tool, or all of them. A filter that it has on the kind would be an alternative.
    pub(crate) fn of_kind(&self, kind: Option<&str>) -> Self {
        let others = self.filters.iter().filter(|filter| kind.is_none() || !is_on(filter, "kind")).cloned();
        Self { filters: others.chain(kind.map(|kind| format!("kind={kind}"))).collect(), ..self.clone() }
    }

    pub fn weeks(first: Week, last: Week) -> Self {
        Self { since: Some(first.to_string()), until: Some(last.to_string()), ..Self::default() }
    }
}

/// A query's rows, named `rows`, on their way to being filtered and grouped.
#[derive(Clone)]
pub(crate) struct Selection<'a> {
    view: &'a View,
    body: &'a str,
    pub(crate) columns: Vec<String>,
    joins: Joins,
    /// Each with the dimension that it tests, if any.
    conditions: Vec<(Option<Dimension>, String)>,
    pub(crate) parameters: Parameters,
    /// Whether each limit on the time falls on a quarter of an hour.
    pub(crate) is_of_whole_quarters: bool,
    pub(crate) detail: Detail,
    /// The milliseconds from `since` to `until`, if either is given.
    span: Option<Range<i64>>,
}

/// How much is wanted of a metric's sums.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Detail {
    Sessions,
    /// By session, but without what is left out, so there are totals and no cells.
    Counted,
    /// For all sessions together.
    Totals,
}

/// Pieces of SQL, each a list whose items all end in a comma.
#[derive(Default)]
pub(crate) struct Grouping {
    /// For the inner query: each expression, as `key0` and so on.
    pub(crate) keys: String,
    pub(crate) names: String,
    /// For the outer query: each key as text.
    pub(crate) labels: String,
}

struct Filter {
    dimension: Dimension,
    is_negated: bool,
    value: String,
}

impl<'a> Selection<'a> {
    pub(crate) async fn new(view: &'a View, body: &'a str, slice: &Slice) -> Result<Self> {
        let columns = view.columns(body).await?;
        let (joins, conditions, parameters) = Default::default();
        let (is_of_whole_quarters, detail) = (true, Detail::Sessions);
        let mut selection =
            Self { view, body, columns, joins, conditions, parameters, is_of_whole_quarters, detail, span: None };
        let mut filters = Vec::new();
        for text in &slice.filters {
            filters.push(selection.parse_filter(text).await?);
        }
        filters.sort_by(|a, b| a.key().cmp(&b.key()));
        for alternatives in filters.chunk_by(|a, b| a.key() == b.key()) {
            let tests: Vec<String> = alternatives.iter().map(|filter| selection.test(filter)).try_collect()?;
            let verdict = if alternatives[0].is_negated { " is not true" } else { "" };
            selection
                .conditions
                .push((Some(alternatives[0].dimension.clone()), format!("(({}){verdict})", tests.join(" or "))));
        }

        let span =
            |text: &Option<String>| text.as_ref().map(|text| calendar::span(text, view.settings.timezone)).transpose();
        let (start, end) = (span(&slice.since)?.map(|span| span.start), span(&slice.until)?.map(|span| span.end));
        if start.zip(end).is_some_and(|(start, end)| start >= end) {
            return Err(Error::Usage("`since` is later than `until`".to_owned()));
        }
        selection.span = start.or(end).map(|_| start.unwrap_or(i64::MIN)..end.unwrap_or(i64::MAX));
        for (operator, limit) in [(">=", start), ("<", end)] {
            let condition = limit.map(|limit| selection.time_is(operator, limit));
            selection.conditions.extend(condition.map(|condition| (None, condition)));
        }
        Ok(selection)
    }

    /// A view of only the segments that can have its rows, for a query that keeps within a session group. A limit on
    /// the time does not reach the other side of a join, so without this one week would price the whole store.
    pub(crate) fn narrowed(&self, by: &[Dimension]) -> Result<Option<View>> {
        match &self.span {
            Some(span) if !self.looks_further(by) => self.view.during(std::slice::from_ref(span)),
            _ => Ok(None),
        }
    }

    /// Whether one of its filters or of these groupings needs other session groups than a row's own.
    pub(crate) fn looks_further(&self, by: &[Dimension]) -> bool {
        by.iter().chain(self.tested()).any(|one| one.source.looks_further())
    }

    /// The same filters on another query, which has the columns that they test.
    pub(crate) fn over<'b>(&self, body: &'b str) -> Selection<'b>
    where
        'a: 'b,
    {
        Selection { body, ..self.clone() }
    }

    /// The dimensions that the filters test.
    pub(crate) fn tested(&self) -> impl Iterator<Item = &Dimension> {
        self.conditions.iter().filter_map(|(dimension, _)| dimension.as_ref())
    }

    pub(crate) fn require(&mut self, condition: String) {
        self.conditions.push((None, condition));
    }

    pub(crate) fn dimension(&self, text: &str) -> Result<Dimension> {
        let dimension = Dimension::parse(text, &self.columns)?;
        let is_joined = matches!(dimension.source, Source::Session(_) | Source::PullRequest { .. });
        if is_joined && dimension.source.column().is_some_and(|column| !self.view.settings.scope.may_see(column)) {
            return Err(Error::Usage(format!("`{}` needs a full token or the owner's key", dimension.name)));
        }
        Ok(dimension)
    }

    /// Each of `by` can name several, with commas between them. A repeated one counts once.
    pub(crate) fn dimensions(&self, by: &[String]) -> Result<Vec<Dimension>> {
        let named = by.iter().flat_map(|names| names.split([',', ';'])).filter(|name| !name.trim().is_empty());
        let dimensions: Vec<Dimension> = named.map(|name| self.dimension(name)).try_collect()?;
        Ok(dimensions.into_iter().unique_by(|dimension| dimension.name.clone()).collect())
    }

    /// A filter in the one spelling that all its spellings lead to.
    pub(crate) async fn respell(&self, text: &str) -> Result<String> {
        let Filter { dimension, is_negated, value } = self.parse_filter(text).await?;
        Ok(format!("{}{}={value}", dimension.name, if is_negated { "!" } else { "" }))
    }

    async fn parse_filter(&self, text: &str) -> Result<Filter> {
        let malformed = || Error::Usage(format!("`{text}` is no filter; write it like model=NAME or project!=NAME"));
        let (key, value) = text.split_once('=').ok_or_else(malformed)?;
        let (mut dimension, mut value) = (self.dimension(key.trim_end_matches('!'))?, value.trim());
        if let (Source::Tag(None), Some((key, rest))) = (&dimension.source, value.split_once('=')) {
            (dimension, value) = (self.dimension(&format!("tag.{key}"))?, rest);
        }
        let value = match self.view.values_of(&dimension).await? {
            Some(valid) if !value.is_empty() => values::meant(&dimension, value, valid)?,
            _ => value.to_owned(),
        };
        Ok(Filter { dimension, is_negated: key.ends_with('!'), value })
    }

    fn time_is(&mut self, operator: &str, limit: i64) -> String {
        self.is_of_whole_quarters &= limit % QUARTER_MS == 0;
        let limit = ScalarValue::TimestampMillisecond(Some(limit), Some("UTC".into()));
        format!("rows.started_at {operator} {}", self.parameters.bind(limit))
    }

    fn test(&mut self, Filter { dimension, value, .. }: &Filter) -> Result<String> {
        if dimension.source == Source::Tag(None) {
            return Err(Error::Usage(format!("`tag={value}` lacks a value; write it like tag=KEY=VALUE")));
        }
        if value.is_empty() {
            return Ok(format!("{} is null", self.key(dimension)));
        }
        let Some(period) = dimension.period() else {
            return Ok(format!("{} = {}", self.key(dimension), self.parameters.bind(&**value)));
        };
        let zone = self.view.settings.timezone;
        let (first, last) = value.split_once("..").unwrap_or((value, value));
        let (start, end) = (period.span(first, zone)?.start, period.span(last, zone)?.end);
        if start >= end {
            return Err(Error::Usage(format!("the range `{value}` ends before it begins")));
        }
        Ok(format!("({} and {})", self.time_is(">=", start), self.time_is("<", end)))
    }

    /// An expression that is equal for the rows of one group.
    pub(crate) fn key(&mut self, dimension: &Dimension) -> String {
        keys::of(dimension, &self.view.settings, &mut self.joins, &mut self.parameters)
    }

    pub(crate) fn group_by(&mut self, dimensions: &[Dimension], label: fn(&Dimension, &str) -> String) -> Grouping {
        let mut grouping = Grouping::default();
        for (index, dimension) in dimensions.iter().enumerate() {
            grouping.keys += &format!("{} as key{index}, ", self.key(dimension));
            grouping.names += &format!("key{index}, ");
            grouping.labels += &format!("{} as label{index}, ", label(dimension, &format!("key{index}")));
        }
        grouping
    }

    /// Takes out the filters on these dimensions, as one condition.
    pub(crate) fn take_conditions(&mut self, names: &[String]) -> String {
        let taken = self
            .conditions
            .extract_if(.., |(tested, _)| tested.as_ref().is_some_and(|tested| names.contains(&tested.name)))
            .map(|(_, sql)| sql);
        taken.chain(["true".to_owned()]).join(" and ")
    }

    /// The `from` and `where` clauses.
    pub(crate) fn clauses(&self) -> String {
        let conditions = self.conditions.iter().map(|(_, sql)| &**sql).chain(["true"]).join(" and ");
        format!("from (\n{}\n) as rows {} where {conditions}", self.body, self.joins.sql())
    }
}

impl Filter {
    fn key(&self) -> (&str, bool) {
        (&self.dimension.name, self.is_negated)
    }
}

/// A group's key as text.
pub(crate) fn label(dimension: &Dimension, key: &str) -> String {
    match dimension.period() {
        Some(period) => format!("to_char({key}, '{}')", period.spelling()),
        None => format!("cast({key} as varchar)"),
    }
}
