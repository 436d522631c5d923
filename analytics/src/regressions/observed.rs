//! A pass's sums, packed by period. They have numbers of their own for names, so another scan can use them too.

use std::sync::Arc;

use foldhash::HashMap;
use itertools::Itertools;
use rayon::prelude::*;

use super::history::History;
use super::row::{is_counted, number};
use super::sums::{Sums, WORK};
use crate::aggregate::Figure;
use crate::detector::{Entry, Packed};

/// The combinations of model, user, project, task type and agent that some sums have.
pub(super) struct Works {
    /// For each of the five, the name of each code.
    pub(super) names: [Vec<Option<String>>; 5],
    /// Those of one user and project are neighbours.
    pub(super) codes: Vec<[u32; 5]>,
}

/// Where one group of some sums belongs.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) period: u32,
    pub(super) session: u32,
    /// Its place among the [`Works`].
    pub(super) work: u32,
}

/// The place of each group, unless it is in no period.
pub(super) fn places(sums: &Sums, history: &History) -> (Works, Vec<Option<Place>>) {
    let (week, labels, groups) = (sums.label("week"), WORK.map(|name| sums.label(name)), &sums.aggregate.groups);
    let periods = week.names().map(|week| history.period_of(week?.parse().ok()?)).collect_vec();
    let mut known = HashMap::default();
    let place = |(group, agent): (u32, u32)| {
        let (period, [model, user, project, task_type]) =
            (periods[week.code(group) as usize]?, labels.map(|label| label.code(group)));
        let work = number(&mut known, [model, user, project, task_type, agent]);
        Some(Place { period, session: groups.sessions.codes[group as usize], work })
    };
    let mut places: Vec<Option<Place>> = (0..).zip(groups.first_agents()).map(place).collect();

    let by_user =
        |([model, user, project, task_type, agent], _): &([u32; 5], u32)| [*user, *project, *task_type, *agent, *model];
    let (codes, firsts): (Vec<_>, Vec<_>) = known.into_iter().sorted_unstable_by_key(by_user).unzip();
    let mut ranks = vec![0; firsts.len()];
    (0..).zip(firsts).for_each(|(rank, work)| ranks[work as usize] = rank);
    places.iter_mut().flatten().for_each(|place| place.work = ranks[place.work as usize]);

    let [model, user, project, task_type] = labels;
    let names = [model, user, project, task_type, sums.agents()];
    (Works { names: names.map(|label| label.names().map(|name| name.map(str::to_owned)).collect()), codes }, places)
}

/// The sums of some metrics that were read in one query.
pub(super) struct Observed {
    pub(super) works: Works,
    pub(super) is_of_calls: bool,
    /// Each entry's session is below this.
    pub(super) sessions: u32,
    /// For each metric, the periods that have rows.
    pub(super) metrics: Vec<Vec<(u32, Arc<Packed>)>>,
}

impl Observed {
    /// Together they have the metrics in their order.
    pub(super) fn of(all: &[Sums], history: &History, has_agents_own: bool) -> Vec<Self> {
        let observe = |shared: &[Sums]| {
            let (works, places) = places(&shared[0], history);
            let order = in_order(&places);
            let periods = order.chunk_by(|a, b| a.1.period == b.1.period).collect_vec();
            Self {
                works,
                is_of_calls: shared[0].is_of_calls,
                sessions: shared[0].aggregate.groups.sessions.count() as u32,
                metrics: shared
                    .par_iter()
                    .map(|sums| pack(sums, &periods, has_agents_own).unwrap_or_default())
                    .collect(),
            }
        };
        all.chunk_by(|a, b| a.has_groups_of(b)).map(observe).collect()
    }

    pub(super) fn bytes(&self) -> usize {
        let names = self.works.names.iter().flatten().flatten().map(|name| size_of::<String>() + name.len());
        let packed = self.metrics.iter().flatten().map(|(_, packed)| packed.bytes());
        names.chain(packed).sum::<usize>() + size_of_val(&*self.works.codes)
    }
}

/// The groups by period and session. Sessions of like work come together, since the detector would otherwise spend
/// most of its time waiting for each row's stratum to come from memory.
fn in_order(places: &[Option<Place>]) -> Vec<(usize, Place)> {
    let placed = places.iter().enumerate().filter_map(|(group, place)| Some((group, (*place)?)));
    // In a period of several weeks, a session's groups are not yet neighbours.
    let placed = placed.sorted_by_key(|(_, place)| (place.period, place.session)).collect_vec();
    let sessions = placed.chunk_by(|(_, a), (_, b)| (a.period, a.session) == (b.period, b.session));
    let keyed = sessions.map(|own| ((own[0].1.period, own[0].1.work, own[0].1.session), own));
    keyed.sorted_unstable_by_key(|(key, _)| *key).flat_map(|(_, own)| own).copied().collect()
}

/// `periods` has each one's groups, with their places.
fn pack(sums: &Sums, periods: &[&[(usize, Place)]], has_agents_own: bool) -> Option<Vec<(u32, Arc<Packed>)>> {
    let totals = |figure| sums.aggregate.totals(figure);
    let (plain, denominators, logs) = (totals(Figure::Numerator)?, totals(Figure::Denominator)?, totals(Figure::Logs));
    let own = has_agents_own.then(|| totals(Figure::AgentsOwn)).flatten();
    let tested = logs.as_ref().filter(|_| sums.is_tested_by_logs()).unwrap_or(&plain);
    let entry = |&(group, Place { session, work, .. }): &(usize, Place)| {
        let (plain, numerator, denominator) = (plain[group], tested[group], denominators[group]);
        let is_counted = is_counted(plain, denominator) && (plain + numerator + denominator).is_finite();
        let own = own.as_ref().map_or(0.0, |own| own[group] as f32);
        is_counted.then_some((Entry { session, labels: work, numerator, denominator }, plain, own))
    };
    Some(
        periods
            .iter()
            .map(|groups| (groups[0].1.period, Arc::new(groups.iter().filter_map(entry).collect())))
            .collect(),
    )
}
