//! Turns sums by session into the detector's observations.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::agents_own::Parts;
use super::history::{History, Models};
use super::row::{Row, number};
use super::sums::{Sums, WORK};
use super::unlisted::is_blind;
use crate::aggregate::Cell;
use crate::detector::{NO_MODEL, Observation};
use crate::metric::Metric;

/// One series' observations, by period.
pub(super) type Observed = BTreeMap<u32, Vec<Observation>>;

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
    /// The periods and models that have too many calls with no result.
    blind: HashSet<(u32, u32)>,
}

/// Where each group of one pass belongs. All the metrics of the pass share it.
pub(super) struct Places(Vec<Option<Place>>);

#[derive(Clone, Copy)]
struct Place {
    period: u32,
    model: u32,
    session: u32,
    agent: u32,
    /// The numbers of the work and the stratum: within one agent, then across agents.
    strata: [[u32; 2]; 2],
}

impl Observer {
    pub(super) fn new(history: History) -> Self {
        let (models, names, agents, works, strata, blind) = Default::default();
        Self { history, models, names, agents, works, strata, blind }
    }

    /// The period of each code of the weeks, and the number of each code of the models.
    fn periods_and_models(&mut self, sums: &Sums) -> (Vec<Option<u32>>, Vec<u32>) {
        let periods = sums.label("week").names().map(|week| self.history.period_of(week?.parse().ok()?));
        let models = sums.label("model").names().map(|name| name.map_or(NO_MODEL, |name| self.models.number(name)));
        (periods.collect(), models.collect())
    }

    /// Takes the sums of the calls with no result. They must come before any other sums of their periods.
    pub(super) fn rule_out(&mut self, unknown: &Sums) {
        let (periods, models) = self.periods_and_models(unknown);
        let (week, model) = (unknown.label("week"), unknown.label("model"));
        let mut groups: HashMap<_, [f64; 2]> = HashMap::default();
        for cell in unknown.cells() {
            let Some(period) = periods[week.code(cell.group) as usize] else { continue };
            let totals = groups.entry((period, models[model.code(cell.group) as usize])).or_default();
            *totals = [totals[0] + cell.numerator, totals[1] + cell.denominator];
        }
        self.blind.extend(groups.into_iter().filter(|(_, totals)| is_blind(*totals)).map(|(key, _)| key));
    }

    /// The names of the models whose calls are not tested in a period.
    pub(super) fn ruled_out(&self, period: u32) -> impl Iterator<Item = &str> {
        self.blind
            .iter()
            .filter(|key| key.0 == period && key.1 != NO_MODEL)
            .map(|key| self.models.name(Some(key.1)))
            .sorted()
    }

    pub(super) fn places(&mut self, sums: &Sums) -> Places {
        let (periods, models) = self.periods_and_models(sums);
        let (week, [model, user, project, task_type]) = (sums.label("week"), WORK.map(|name| sums.label(name)));
        let groups = &sums.aggregate.groups;
        let mut agent = |name: Option<&str>| number(&mut self.agents, name.map(str::to_owned));
        let no_agent = agent(None);
        let agents = (0..groups.agents.count() as u32).map(|code| agent(groups.agents.name(code))).collect_vec();
        let mut code = |name: Option<&str>| number(&mut self.names, name.map(str::to_owned));
        let labels = [user, project, task_type].map(|label| (label, label.names().map(&mut code).collect_vec()));

        let place = |(group, agent): (u32, u32)| {
            let (period, model) = (periods[week.code(group) as usize]?, models[model.code(group) as usize]);
            if sums.is_of_calls && self.blind.contains(&(period, model)) {
                return None;
            }
            let [user, project, task_type] = labels.each_ref().map(|(label, names)| names[label.code(group) as usize]);
            let agent = agents[agent as usize];
            let strata = [agent, no_agent].map(|agent| {
                let (work, next) = ([user, project, task_type, agent], self.strata.len() as u32);
                *self.strata.entry((work, model)).or_insert_with(|| [number(&mut self.works, work), next])
            });
            Some(Place { period, model, session: groups.sessions.codes[group as usize], agent, strata })
        };
        Places((0..).zip(groups.first_agents()).map(place).collect())
    }
}

impl Places {
    fn observation(&self, metric: &Metric, sums: &Sums, cell: &Cell) -> Option<Observation> {
        let is_counted = cell.denominator > 0.0 || cell.numerator != 0.0;
        let Place { period, model, session, agent, strata } = self.0[cell.group as usize].filter(|_| is_counted)?;
        let [work, stratum] = strata[usize::from(metric.across_agents)];
        let (numerator, denominator, plain) = (sums.tested(cell), cell.denominator, cell.numerator);
        Some(Observation {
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
        })
    }

    /// The observations of those cells that count. `cells` are in the order of [`Sums::cells`].
    pub(super) fn observe<'a, 'c>(
        &self,
        metric: &Metric,
        sums: &'a Sums,
        cells: impl IntoIterator<Item = &'c Cell>,
        own: &Parts<'a>,
    ) -> Observed {
        let own = own.within(sums);
        let observe =
            |cell| Some(Observation { agents_own: own(cell) as f32, ..self.observation(metric, sums, cell)? });
        let all = cells.into_iter().filter_map(observe).collect_vec();
        let periods = all.chunk_by(|a, b| a.period == b.period).map(|rows| (rows[0].period, rows.to_vec()));
        let mut periods: Observed = periods.collect();
        // In a period of several weeks, a session's rows are not yet neighbours.
        periods.values_mut().for_each(|rows| rows.sort_by_key(|row| row.session));
        periods
    }

    /// The rows that count and are wanted, each with its observation, by period and session.
    pub(super) fn rows<'a>(
        &self,
        metric: &Metric,
        sums: &'a Sums,
        is_wanted: impl Fn(&Observation) -> bool,
    ) -> Vec<(Row<'a>, Observation)> {
        let (row, cells) = (sums.reader(), sums.cells());
        let observed =
            cells.iter().filter_map(|cell| Some((cell, self.observation(metric, sums, cell).filter(&is_wanted)?)));
        observed.sorted_by_key(|(_, one)| (one.period, one.session)).map(|(cell, one)| (row(cell), one)).collect()
    }
}
