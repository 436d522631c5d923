//! What else changed when a regression began, and whether it is to blame.

use std::collections::BTreeSet;
use std::sync::Arc;

use arrow::array::{Array, AsArray};
use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::finding::Arrival;
use super::row::Row;
use crate::detector::{Measure, Observation, blame};
use crate::portion::Portion;
use crate::view::Parameters;
use crate::{Result, View};

const INSTRUCTIONS: &str = "instructions";
/// A value has arrived if its share of sessions grew this many times.
const LEAST_GROWTH: usize = 3;
/// The values that arrived count only if they are in this many sessions, and this share of all.
const LEAST_SESSIONS: usize = 3;
const LEAST_SHARE: f64 = 0.1;

/// What a root session has that the facts tables lack.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Session {
    pub(super) dataset: Option<String>,
    pub(super) case_id: Option<String>,
    tags: Vec<String>,
    instructions_hash: Option<String>,
}

/// The root sessions that have a case, tags or an instructions file, by their ids.
pub(super) struct Sessions(Vec<Arc<ById>>);

/// Sessions that are alike share one value.
type ById = HashMap<Box<str>, Arc<Session>>;
/// About what one of them takes in memory.
const SESSION_BYTES: usize = 96;

impl View {
    pub(super) async fn root_sessions(&self) -> Result<Sessions> {
        Ok(Sessions(vec![Arc::new(self.sessions_by_id().await?)]))
    }

    async fn sessions_by_id(&self) -> Result<ById> {
        let sql = "select session_id, dataset, case_id, instructions_hash, tags from sessions
            where session_id = root_session_id
                and (case_id is not null or instructions_hash is not null or not empty(tags))";
        let (mut sessions, mut alike) = (ById::default(), HashSet::<Arc<Session>>::default());
        for batch in self.batches(sql, &Parameters::default()).await? {
            for (row, tags) in batch.column(4).as_list::<i32>().iter().enumerate() {
                let [id, dataset, case_id, instructions_hash] = [0, 1, 2, 3].map(|column| {
                    let texts = batch.column(column).as_string::<i32>();
                    texts.is_valid(row).then(|| texts.value(row).to_owned())
                });
                let tags = tags.iter().flat_map(|tags| tags.as_string::<i32>()).flatten().map(str::to_owned).collect();
                let session = Session { dataset, case_id, tags, instructions_hash };
                let session = alike.get(&session).cloned().unwrap_or_else(|| Arc::new(session));
                alike.insert(Arc::clone(&session));
                sessions.insert(id.unwrap_or_default().into(), session);
            }
        }
        Ok(sessions)
    }
}

type Side<'a> = [&'a (Row<'a>, Observation)];
pub(super) type Label<'a> = Box<dyn Fn(&Row<'a>) -> Option<&'a str> + 'a>;

impl Sessions {
    pub(super) async fn of_portions(portions: &[Portion]) -> Result<Self> {
        let mut all = Vec::new();
        for portion in portions {
            all.push(portion.kept("", |own: &ById| SESSION_BYTES * own.len(), portion.view.sessions_by_id()).await?);
        }
        Ok(Self(all))
    }

    pub(super) fn of(&self, row: &Row) -> Option<&Session> {
        self.0.iter().find_map(|own| own.get(row.session?)).map(Arc::as_ref)
    }

    pub(super) fn has_trials(&self) -> bool {
        self.0.iter().flat_map(|own| own.values()).any(|session| session.case_id.is_some())
    }

    /// What work can differ in, beside its model and its kind. There is one for each key of these rows' tags.
    pub(super) fn labels<'a: 'r, 'r>(&'a self, rows: impl Iterator<Item = &'r Row<'a>>) -> Vec<(String, Label<'a>)> {
        let tags = |row: &Row| {
            self.of(row).into_iter().flat_map(|session| &session.tags).filter_map(|tag| tag.split_once('='))
        };
        let mut labels: Vec<(String, Label)> = vec![
            ("agent".to_owned(), Box::new(|row| row.agent)),
            ("agent_version".to_owned(), Box::new(|row| row.agent_version)),
            ("effort".to_owned(), Box::new(|row| row.effort)),
            (INSTRUCTIONS.to_owned(), Box::new(|row| self.of(row)?.instructions_hash.as_deref())),
        ];
        for key in rows.flat_map(tags).map(|(key, _)| key).unique().sorted() {
            labels.push((format!("tag.{key}"), Box::new(move |row| Some(tags(row).find(|tag| tag.0 == key)?.1))));
        }
        labels
    }

    /// `after` is where the regression began.
    pub(super) fn arrivals<'a>(&'a self, measure: Measure, before: &Side<'a>, after: &Side<'a>) -> Vec<Arrival> {
        let arrived = |(dimension, mut label): (String, Label<'a>)| {
            if dimension == INSTRUCTIONS {
                // A project's first known file is no change to it.
                let known: BTreeSet<_> = before.iter().filter_map(|(row, _)| label(row).map(|_| row.project)).collect();
                label = Box::new(move |row| label(row).filter(|_| known.contains(&row.project)));
            }
            arrival(dimension, &label, measure, before, after)
        };
        self.labels(after.iter().map(|(row, _)| row)).into_iter().filter_map(arrived).collect()
    }
}

fn arrival<'a>(
    dimension: String,
    label: &Label<'a>,
    measure: Measure,
    before: &Side<'a>,
    after: &Side<'a>,
) -> Option<Arrival> {
    let sessions = |side: &Side| HashSet::from_iter(side.iter().map(|(_, one)| one.session)).len();
    let by_value = |side: &Side<'a>| {
        let mut counts: HashMap<&str, usize> = HashMap::default();
        let pairs = HashSet::from_iter(side.iter().filter_map(|(row, one)| Some((label(row)?, one.session))));
        pairs.into_iter().for_each(|(value, _)| *counts.entry(value).or_default() += 1);
        counts
    };
    let (earlier, later, all_before, all_after) =
        (by_value(before), by_value(after), sessions(before), sessions(after));
    let is_new = |value: &str| later[value] * all_before >= LEAST_GROWTH * earlier.get(value).unwrap_or(&0) * all_after;
    let (with, without): (Vec<_>, Vec<_>) = after.iter().copied().partition(|(row, _)| label(row).is_some_and(is_new));
    if sessions(&with) < LEAST_SESSIONS.max((LEAST_SHARE * all_after as f64).ceil() as usize) {
        return None;
    }
    let values = with.iter().filter_map(|(row, _)| if dimension == INSTRUCTIONS { row.project } else { label(row) });
    let values = values.unique().sorted().map(str::to_owned).collect();
    let [without, with] = [without, with].map(|side| side.into_iter().map(|(_, one)| one).collect());
    Some(Arrival { dimension, values, blame: blame(measure, without, with) })
}
