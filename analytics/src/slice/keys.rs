//! Each dimension as SQL, with the tables that it has to join.

use itertools::Itertools;

use super::dimension::{Dimension, Source};
use crate::calendar::Period;
use crate::view::Parameters;
use crate::{Settings, Tz};

const OF_TURNS: &str = "select turn_id as id, pull_request as found from turn_pull_requests";
const OF_SESSIONS: &str = "
    select root_session_id as id, first_value(pull_request order by turns desc, pull_request) as found
    from (select root_session_id, pull_request, count(*) as turns from turn_pull_requests group by 1, 2)
    group by root_session_id";
const ALL_TAGS: &str = "select session_id as id, nullif(array_to_string(tags, ', '), '') as found from sessions";

#[derive(Clone, Default)]
pub(super) struct Joins(Vec<String>);

impl Joins {
    /// Joins a query's `id` to a column of the rows, and returns the name of its `found`. No column of the rows
    /// is likely to have such a name.
    fn add(&mut self, query: &str, column: &str) -> String {
        let alias = format!("joined{}", self.0.len());
        self.0.push(format!(
            "left join (select id as {alias}_id, found as {alias}_value from ({query})) as {alias}
                on {alias}_id = rows.{column}"
        ));
        format!("{alias}_value")
    }

    pub(super) fn sql(&self) -> String {
        self.0.join(" ")
    }
}

/// An expression that is equal for the rows of one group.
pub(super) fn of(dimension: &Dimension, settings: &Settings, joins: &mut Joins, parameters: &mut Parameters) -> String {
    let (name, column) = (&dimension.name, dimension.source.needs());
    match &dimension.source {
        Source::Column(_) => format!("rows.{column}"),
        Source::Session(own) => joins.add(&format!("select session_id as id, {own} as found from sessions"), column),
        Source::PullRequest { is_by_turn } => joins.add(if *is_by_turn { OF_TURNS } else { OF_SESSIONS }, column),
        // Plain arithmetic, and many times faster than the calendar. The origin is a Monday.
        Source::Time(Period::Day | Period::Week) if settings.timezone == Tz::UTC => {
            format!("date_bin(interval '1 {name}', rows.started_at at time zone 'UTC', '1970-01-05T00:00:00Z')")
        }
        Source::Time(_) => format!("date_trunc('{name}', rows.started_at at time zone '{}')", settings.timezone.name()),
        Source::Team if settings.teams.is_empty() => "nullif(rows.user_id, rows.user_id)".to_owned(),
        Source::Team => {
            let mut bind = |text: &String| parameters.bind(&**text);
            let mut cases =
                settings.teams.iter().map(|(user, team)| format!("when {} then {}", bind(user), bind(team)));
            format!("(case rows.user_id {} end)", cases.join(" "))
        }
        Source::Tag(key) => {
            let prefix = key.as_ref().map(|key| format!("{key}=")).unwrap_or_default();
            let first = prefix.chars().count() + 1;
            let query = format!(
                "select id, substr(tag, {first}) as found
                from (select session_id as id, unnest(tags) as tag from sessions)
                where starts_with(tag, {})",
                parameters.bind(prefix)
            );
            joins.add(&query, column)
        }
        Source::AllTags => joins.add(ALL_TAGS, column),
    }
}
