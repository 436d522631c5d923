//! The values that a dimension has, and which of them a user means.

use itertools::Itertools;

use super::dimension::{Dimension, Source, Values};
use crate::error::no_such;
use crate::view::Parameters;
use crate::{Error, Result, View};

/// The valid value that is meant: the same, or the only one that differs in letter case alone.
pub(crate) fn pick(what: &str, value: &str, valid: Vec<String>) -> Result<String> {
    let alike = valid.iter().filter(|valid| valid.to_lowercase() == value.to_lowercase()).exactly_one().ok();
    let found = valid.iter().find(|valid| *valid == value).or(alike);
    found.cloned().ok_or_else(|| Error::Usage(no_such(&what.replace('_', " "), value, &valid)))
}

/// As [`pick`], but a pull request can also be given by its address, or by a number that only one has.
pub(super) fn meant(dimension: &Dimension, value: &str, valid: Vec<String>) -> Result<String> {
    let is_pull_request = matches!(dimension.source, Source::PullRequest { .. });
    let fitting = valid.iter().filter(|name| is_pull_request && is_short_or_long_for(value, name));
    let found = fitting.exactly_one().ok().cloned();
    found.map_or_else(|| pick(&dimension.name, value, valid), Ok)
}

fn is_short_or_long_for(value: &str, name: &str) -> bool {
    name.rsplit_once('#').is_some_and(|(repository, number)| {
        value.trim_start_matches('#') == number
            || (value.contains(&format!("/{repository}/")) && value.ends_with(&format!("/{number}")))
    })
}

impl View {
    /// Every value that a dimension has, where a list of them helps with a mistyped one.
    pub(crate) async fn values_of(&self, dimension: &Dimension) -> Result<Option<Vec<String>>> {
        if dimension.source == Source::Team {
            return Ok(Some(self.settings.teams.values().sorted().dedup().cloned().collect()));
        }
        let (column, tables) = match (dimension.source.column(), dimension.values) {
            (_, Values::Fixed(words)) => return Ok(Some(words.iter().map(|word| (*word).to_owned()).collect())),
            (Some(column), Values::Stored(tables)) => (column, tables),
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pull_request_is_found_by_its_name_its_address_or_a_number_of_its_own() {
        let dimension = Dimension::parse("pull_request", &["root_session_id".to_owned()]).unwrap();
        let valid = ["acme/shop#7", "acme/web#7", "acme/shop#17"].map(str::to_owned);
        let found = |value| meant(&dimension, value, valid.to_vec()).ok();
        for value in ["acme/shop#17", "Acme/Shop#17", "17", "#17", "https://github.com/acme/shop/pull/17"] {
            assert_eq!(found(value).as_deref(), Some("acme/shop#17"), "{value}");
        }
        assert_eq!(found("https://github.com/acme/web/pull/7").as_deref(), Some("acme/web#7"));
        assert_eq!([found("7"), found("8")], [None, None]);
    }
}
