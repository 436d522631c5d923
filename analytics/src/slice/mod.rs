//! Groupings and filters, as SQL over any query that has a facts table's columns.

mod dimension;

use datafusion::common::ScalarValue;
use itertools::Itertools;

use dimension::Values;
pub use dimension::dimension_names;
pub(crate) use dimension::{Dimension, Source, available, plain_name};

use crate::aggregate::QUARTER_MS;
use crate::error::no_such;
use crate::view::Parameters;
use crate::{Error, Result, Tz, View, Week, calendar};

/// The rows that a question is about, as the user typed them.
#[derive(Clone, Debug, Default)]
pub struct Slice {
    /// Each `K=V` or `K!=V`. Several values for one key are alternatives, and an empty one means unknown.
    /// A week or a day can be a range, `FIRST..LAST`.
    pub filters: Vec<String>,
    /// The first day, week or instant.
    pub since: Option<String>,
    /// The last, which is included.
    pub until: Option<String>,
}

impl Slice {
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
    joins: Vec<String>,
    /// Each with the dimension that it tests, if any.
    conditions: Vec<(Option<Dimension>, String)>,
    pub(crate) parameters: Parameters,
    /// Whether each limit on the time falls on a quarter of an hour.
    pub(crate) is_of_whole_quarters: bool,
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
        let mut selection = Self { view, body, columns, joins, conditions, parameters, is_of_whole_quarters: true };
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
        for (operator, limit) in [(">=", start), ("<", end)] {
            let condition = limit.map(|limit| selection.time_is(operator, limit));
            selection.conditions.extend(condition.map(|condition| (None, condition)));
        }
        Ok(selection)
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
        match Dimension::parse(text, &self.columns)? {
            Dimension { name, source: Source::Session(column), .. } if !self.view.settings.scope.may_see(column) => {
                Err(Error::Usage(format!("`{name}` needs a full token or the owner's key")))
            }
            dimension => Ok(dimension),
        }
    }

    async fn parse_filter(&self, text: &str) -> Result<Filter> {
        let malformed = || Error::Usage(format!("`{text}` is no filter; write it like model=NAME or project!=NAME"));
        let (key, value) = text.split_once('=').ok_or_else(malformed)?;
        let (mut dimension, mut value) = (self.dimension(key.trim_end_matches('!'))?, value.trim());
        if let (Source::Tag(None), Some((key, rest))) = (&dimension.source, value.split_once('=')) {
            (dimension, value) = (self.dimension(&format!("tag.{key}"))?, rest);
        }
        let value = match self.view.values_of(&dimension).await? {
            Some(valid) if !value.is_empty() => pick(&dimension.name, value, valid)?,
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
        if !dimension.is_time() {
            return Ok(format!("{} = {}", self.key(dimension), self.parameters.bind(&**value)));
        }
        let span = |text: &str| {
            let text =
                if dimension.source == Source::Week { text.parse::<Week>()?.to_string() } else { text.to_owned() };
            calendar::span(&text, self.view.settings.timezone)
        };
        let (first, last) = value.split_once("..").unwrap_or((value, value));
        let (start, end) = (span(first)?.start, span(last)?.end);
        if start >= end {
            return Err(Error::Usage(format!("the range `{value}` ends before it begins")));
        }
        Ok(format!("({} and {})", self.time_is(">=", start), self.time_is("<", end)))
    }

    /// An expression that is equal for the rows of one group.
    pub(crate) fn key(&mut self, dimension: &Dimension) -> String {
        let zone = self.view.settings.timezone.name();
        match &dimension.source {
            Source::Column(column) => format!("rows.{column}"),
            Source::Session(column) => {
                let alias = format!("roots{}", self.joins.len());
                self.joins.push(format!(
                    "left join (select session_id as {alias}_id, {column} as {alias}_value from sessions) as {alias}
                        on {alias}_id = rows.root_session_id"
                ));
                format!("{alias}_value")
            }
            // Plain arithmetic, and many times faster than the calendar. The origin is a Monday.
            Source::Week | Source::Day if self.view.settings.timezone == Tz::UTC => {
                let name = &dimension.name;
                format!("date_bin(interval '1 {name}', rows.started_at at time zone 'UTC', '1970-01-05T00:00:00Z')")
            }
            Source::Week | Source::Day => {
                format!("date_trunc('{}', rows.started_at at time zone '{zone}')", dimension.name)
            }
            Source::Team if self.view.settings.teams.is_empty() => "nullif(rows.user_id, rows.user_id)".to_owned(),
            Source::Team => {
                let mut bind = |text: &String| self.parameters.bind(&**text);
                let mut cases = self
                    .view
                    .settings
                    .teams
                    .iter()
                    .map(|(user, team)| format!("when {} then {}", bind(user), bind(team)));
                format!("(case rows.user_id {} end)", cases.join(" "))
            }
            Source::Tag(key) => {
                let prefix = key.as_ref().map(|key| format!("{key}=")).unwrap_or_default();
                let (alias, first) = (format!("tags{}", self.joins.len()), prefix.chars().count() + 1);
                self.joins.push(format!(
                    "left join (
                        select tagged, substr(tag, {first}) as tag_value
                        from (select session_id as tagged, unnest(tags) as tag from sessions)
                        where starts_with(tag, {})
                    ) as {alias} on {alias}.tagged = rows.session_id",
                    self.parameters.bind(prefix)
                ));
                format!("{alias}.tag_value")
            }
        }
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
        format!("from (\n{}\n) as rows {} where {conditions}", self.body, self.joins.join(" "))
    }
}

impl Filter {
    fn key(&self) -> (&str, bool) {
        (&self.dimension.name, self.is_negated)
    }
}

/// A group's key as text.
pub(crate) fn label(dimension: &Dimension, key: &str) -> String {
    match dimension.source {
        Source::Week => format!("to_char({key}, '%G-W%V')"),
        Source::Day => format!("to_char({key}, '%Y-%m-%d')"),
        _ => format!("cast({key} as varchar)"),
    }
}

/// The valid value that is meant: the same, or the only one that differs in letter case alone.
pub(crate) fn pick(what: &str, value: &str, valid: Vec<String>) -> Result<String> {
    let alike = valid.iter().filter(|valid| valid.to_lowercase() == value.to_lowercase()).exactly_one().ok();
    let found = valid.iter().find(|valid| *valid == value).or(alike);
    found.cloned().ok_or_else(|| Error::Usage(no_such(&what.replace('_', " "), value, &valid)))
}

impl View {
    /// Every value that a dimension has, where a list of them helps with a mistyped one.
    pub(crate) async fn values_of(&self, dimension: &Dimension) -> Result<Option<Vec<String>>> {
        let (column, tables) = match (&dimension.source, dimension.values) {
            (_, Values::Fixed(words)) => return Ok(Some(words.iter().map(|word| (*word).to_owned()).collect())),
            (Source::Team, _) => return Ok(Some(self.settings.teams.values().sorted().dedup().cloned().collect())),
            (Source::Column(column) | Source::Session(column), Values::Stored(tables)) => (*column, tables),
            _ => return Ok(None),
        };
        if let Some(values) = self.values.get(column) {
            return Ok(Some(values));
        }
        let sql = tables.iter().map(|table| format!("select distinct {column} from {table}")).join(" union ");
        let found = self.answer(&sql, &Parameters::default()).await?;
        Ok(Some(self.values.keep(column, found.texts(column).sorted().map(str::to_owned).collect())))
    }
}
