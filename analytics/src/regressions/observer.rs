//! Turns sums by session into the detector's observations.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashMap;
use itertools::Itertools;
use rayon::prelude::*;

use super::history::{History, Models};
use super::observed::{Observed, Place, Works, places};
use super::row::{Row, is_counted, number};
use super::sums::Sums;
use super::unlisted::is_blind;
use crate::aggregate::Cell;
use crate::detector::{Block, Labels, NO_MODEL, Observation, Packed};
use crate::metric::Metric;

/// Gives models and kinds of work numbers that hold from one query to the next.
pub(super) struct Observer {
    pub(super) history: History,
    pub(super) models: Models,
    /// The names of users, projects and task types.
    names: HashMap<Option<String>, u32>,
    agents: HashMap<Option<String>, u32>,
    works: HashMap<[u32; 4], u32>,
    /// The numbers of a work and of its stratum, by the work's labels and the model.
    strata: HashMap<([u32; 4], u32), [u32; 2]>,
    /// The sessions of all queries so far. Each query's own are numbered from here.
    sessions: u32,
    /// For each period that has been looked at, the models that have too many calls with no result.
    blind: BTreeMap<u32, BTreeSet<u32>>,
}

impl Observer {
    pub(super) fn new(history: History) -> Self {
        let (models, names, agents, works, strata, sessions, blind) = Default::default();
        Self { history, models, names, agents, works, strata, sessions, blind }
    }

    /// Takes a period's calls with no result.
    pub(super) fn rule_out(&mut self, period: u32, unknown: &[Block]) {
        let mut by_model: HashMap<u32, [f64; 2]> = HashMap::default();
        for row in unknown.iter().flat_map(Block::iter) {
            let totals = by_model.entry(row.model).or_default();
            *totals = [totals[0] + row.numerator, totals[1] + row.denominator];
        }
        let blind = by_model.into_iter().filter(|(_, totals)| is_blind(*totals));
        self.blind.insert(period, blind.map(|(model, _)| model).collect());
    }

    /// The models whose calls are not tested in a period, once that is known.
    pub(super) fn blind(&self, period: u32) -> Option<&BTreeSet<u32>> {
        self.blind.get(&period)
    }

    /// The names of those models.
    pub(super) fn ruled_out(&self, period: u32) -> impl Iterator<Item = &str> {
        let named = self.blind(period).into_iter().flatten().filter(|model| **model != NO_MODEL);
        named.map(|model| self.models.name(Some(*model))).sorted()
    }

    fn labels(&mut self, Works { names, codes }: &Works, is_across_agents: bool) -> Arc<[Labels]> {
        let [models, users, projects, task_types, agents] = names;
        let models = models.iter().map(|name| name.as_deref().map_or(NO_MODEL, |name| self.models.number(name)));
        let (models, no_agent) = (models.collect_vec(), number(&mut self.agents, None));
        let agents = agents.iter().map(|name| number(&mut self.agents, name.clone())).collect_vec();
        let [users, projects, task_types] = [users, projects, task_types]
            .map(|names| names.iter().map(|name| number(&mut self.names, name.clone())).collect_vec());
        let labels = |codes: &[u32; 5]| {
            let [model, user, project, task_type, agent] = codes.map(|code| code as usize);
            let (model, agent, next) = (models[model], agents[agent], self.strata.len() as u32);
            let work = [
                users[user],
                projects[project],
                task_types[task_type],
                if is_across_agents { no_agent } else { agent },
            ];
            let [work, stratum] =
                *self.strata.entry((work, model)).or_insert_with(|| [number(&mut self.works, work), next]);
            Labels { model, agent, work, stratum }
        };
        codes.iter().map(labels).collect()
    }

    /// The first of so many new numbers for sessions.
    fn number_sessions(&mut self, count: u32) -> u32 {
        let next = self.sessions.wrapping_add(count);
        std::mem::replace(&mut self.sessions, next)
    }

    /// The blocks of each of the metrics that were observed, with their periods.
    pub(super) fn blocks(&mut self, observed: &Observed, metrics: &[&Metric]) -> Vec<Vec<(u32, Block)>> {
        let first_session = self.number_sessions(observed.sessions);
        let sorts = metrics.iter().map(|metric| metric.across_agents).unique();
        let labels: BTreeMap<_, _> =
            sorts.map(|is_across| (is_across, self.labels(&observed.works, is_across))).collect();
        let blocks = |(periods, metric): (&Vec<(u32, Arc<Packed>)>, &&Metric)| {
            let labels = &labels[&metric.across_agents];
            let block = |period, packed| Block::new(period, first_session, Arc::clone(labels), Arc::clone(packed));
            periods.iter().map(|(period, packed)| (*period, block(*period, packed))).collect()
        };
        observed.metrics.par_iter().zip(metrics).map(blocks).collect()
    }

    /// The rows that count and are wanted, each with its observation, by period and session. `all` are one metric's
    /// sums of different segments.
    pub(super) fn rows<'a>(
        &mut self,
        metric: &Metric,
        all: impl IntoIterator<Item = &'a Sums>,
        is_wanted: impl Fn(&Observation) -> bool,
    ) -> Vec<(Row<'a>, Observation)> {
        let mut found = Vec::new();
        for sums in all {
            let (works, places) = places(sums, &self.history);
            let first_session = self.number_sessions(sums.aggregate.groups.sessions.count() as u32);
            let labels = self.labels(&works, metric.across_agents);
            let observe = |cell: Cell| {
                let Place { period, session, work } = places[cell.group as usize]?;
                let (Labels { model, agent, work, stratum }, session) =
                    (labels[work as usize], session.wrapping_add(first_session));
                let (numerator, denominator, plain) = (sums.tested(&cell), cell.denominator, cell.numerator);
                let one = Observation {
                    period,
                    model,
                    session,
                    work,
                    stratum,
                    numerator,
                    denominator,
                    plain,
                    agent,
                    agents_own: 0.0,
                };
                let is_blind = sums.is_of_calls && self.blind(period).is_some_and(|blind| blind.contains(&model));
                (is_counted(plain, denominator) && !is_blind && is_wanted(&one)).then_some((cell, one))
            };
            let (row, observed) = (sums.reader(), sums.cells().into_iter().filter_map(observe));
            found.extend(
                observed.sorted_by_key(|(_, one)| (one.period, one.session)).map(|(cell, one)| (row(&cell), one)),
            );
        }
        found
    }
}
