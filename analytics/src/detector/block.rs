//! Observations as the detector holds them, in less than half their size. A large team's baselines have millions.

use std::sync::Arc;

use super::{NO_MODEL, Observation};

/// A model with under this part of a block's rows gets a copy of its own. Its line may outlive the others by
/// many periods, and should not keep all their rows in memory.
const LEAST_SHARE: f64 = 0.15;

/// The numbers of an [`Observation`] that many rows share.
#[derive(Clone, Copy)]
pub(crate) struct Labels {
    pub(crate) model: u32,
    pub(crate) agent: u32,
    pub(crate) work: u32,
    pub(crate) stratum: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub(crate) session: u32,
    /// A place in the block's [`Labels`].
    pub(crate) labels: u32,
    pub(crate) numerator: f64,
    pub(crate) denominator: f64,
}

/// The figures of a block. Each list beside the entries ends after the last row for which it says something new.
#[derive(Default)]
pub(crate) struct Packed {
    entries: Vec<Entry>,
    plain: Vec<f64>,
    agents_own: Vec<f32>,
}

/// Each entry comes with the observation's `plain` and `agents_own`.
impl FromIterator<(Entry, f64, f32)> for Packed {
    fn from_iter<I: IntoIterator<Item = (Entry, f64, f32)>>(rows: I) -> Self {
        let (rows, mut packed) = (rows.into_iter(), Self::default());
        let Self { entries, plain: plains, agents_own } = &mut packed;
        entries.reserve_exact(rows.size_hint().1.unwrap_or(0));
        for (entry, plain, own) in rows {
            if plain != entry.numerator {
                plains.extend(entries[plains.len()..].iter().map(|earlier| earlier.numerator));
                plains.push(plain);
            }
            if own != 0.0 {
                agents_own.resize(entries.len(), 0.0);
                agents_own.push(own);
            }
            entries.push(entry);
        }
        entries.shrink_to_fit();
        plains.shrink_to_fit();
        agents_own.shrink_to_fit();
        packed
    }
}

impl Packed {
    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&*self.entries) + size_of_val(&*self.plain) + size_of_val(&*self.agents_own)
    }

    #[inline]
    fn row(&self, index: usize) -> (Entry, f64, f32) {
        let entry = self.entries[index];
        let plain = self.plain.get(index).copied().unwrap_or(entry.numerator);
        (entry, plain, self.agents_own.get(index).copied().unwrap_or(0.0))
    }
}

/// Some observations of one period. No other block of that period has rows of the same sessions.
#[derive(Clone)]
pub(crate) struct Block {
    pub(super) period: u32,
    /// It is added to each entry's session, so that blocks which were read apart have none in common.
    first_session: u32,
    labels: Arc<[Labels]>,
    packed: Arc<Packed>,
    /// Which of the entries are its own, unless all are. A model's line shares those of all models.
    chosen: Option<Arc<[u32]>>,
    pub(super) outline: Outline,
}

/// What every comparison asks of a block, so it is worked out once.
#[derive(Clone, Copy, Default)]
pub(super) struct Outline {
    pub(super) rows: usize,
    pub(super) sessions: usize,
    /// A bit for each agent.
    pub(super) agents: u64,
    pub(super) has_events: bool,
    pub(super) has_agents_own: bool,
    /// The largest number that any row's work or stratum has.
    pub(super) largest_number: u32,
}

impl Outline {
    pub(super) fn of<'a>(blocks: impl IntoIterator<Item = &'a Block>) -> Self {
        blocks.into_iter().map(|block| block.outline).fold(Self::default(), Self::and)
    }

    #[inline]
    fn and(self, other: Self) -> Self {
        Self {
            rows: self.rows + other.rows,
            sessions: self.sessions + other.sessions,
            agents: self.agents | other.agents,
            has_events: self.has_events | other.has_events,
            has_agents_own: self.has_agents_own | other.has_agents_own,
            largest_number: self.largest_number.max(other.largest_number),
        }
    }
}

impl Block {
    pub(crate) fn new(period: u32, first_session: u32, labels: Arc<[Labels]>, packed: Arc<Packed>) -> Self {
        Self { period, first_session, labels, packed, chosen: None, outline: Outline::default() }.outlined()
    }

    /// A block for each run of observations that have one period.
    pub(crate) fn all_of(observations: &[&Observation]) -> Vec<Self> {
        let block = |rows: &[&Observation]| {
            let labels = |&&Observation { model, agent, work, stratum, .. }| Labels { model, agent, work, stratum };
            let packed = (0..).zip(rows).map(|(labels, row)| {
                let Observation { session, numerator, denominator, plain, agents_own, .. } = **row;
                (Entry { session, labels, numerator, denominator }, plain, agents_own)
            });
            Self::new(rows[0].period, 0, rows.iter().map(labels).collect(), Arc::new(packed.collect()))
        };
        observations.chunk_by(|a, b| a.period == b.period).map(block).collect()
    }

    fn outlined(mut self) -> Self {
        let mut last = None;
        let of_row = |row: Observation| Outline {
            rows: 1,
            sessions: usize::from(last.replace(row.session) != Some(row.session)),
            agents: 1 << (row.agent % 64),
            has_events: row.numerator != 0.0,
            has_agents_own: row.agents_own > 0.0,
            largest_number: row.work.max(row.stratum),
        };
        self.outline = self.iter().map(of_row).fold(Outline::default(), Outline::and);
        self
    }

    /// The places of its rows among the entries.
    #[inline]
    fn places(&self) -> impl Iterator<Item = usize> {
        let chosen = self.chosen.as_deref();
        let count = chosen.map_or(self.packed.entries.len(), <[u32]>::len);
        (0..count).map(move |row| chosen.map_or(row, |chosen| chosen[row] as usize))
    }

    #[inline]
    pub(crate) fn iter(&self) -> impl Iterator<Item = Observation> {
        let (period, first_session, all_labels, packed) =
            (self.period, self.first_session, &*self.labels, &*self.packed);
        self.places().map(move |place| {
            let (Entry { session, labels, numerator, denominator }, plain, agents_own) = packed.row(place);
            let (Labels { model, agent, work, stratum }, session) =
                (all_labels[labels as usize], session.wrapping_add(first_session));
            Observation { period, model, session, work, stratum, numerator, denominator, plain, agent, agents_own }
        })
    }

    /// A copy that has the rows of some models only.
    pub(crate) fn of_models(&self, is_wanted: impl Fn(u32) -> bool) -> Self {
        self.copy_of(self.places().zip(self.iter()).filter(|(_, row)| is_wanted(row.model)).map(|(place, _)| place))
    }

    fn copy_of(&self, places: impl Iterator<Item = usize>) -> Self {
        let packed = places.map(|place| self.packed.row(place)).collect();
        Self::new(self.period, self.first_session, Arc::clone(&self.labels), Arc::new(packed))
    }

    /// The rows of each model that has any.
    pub(super) fn by_model(&self) -> impl Iterator<Item = (u32, Self)> {
        let mut of_models: Vec<Vec<u32>> = Vec::new();
        for (place, row) in self.places().zip(self.iter()).filter(|(_, row)| row.model != NO_MODEL) {
            if of_models.len() <= row.model as usize {
                of_models.resize_with(row.model as usize + 1, Vec::new);
            }
            of_models[row.model as usize].push(place as u32);
        }
        (0..).zip(of_models).filter(|(_, places)| !places.is_empty()).map(|(model, places)| {
            if (places.len() as f64) < LEAST_SHARE * self.outline.rows as f64 {
                return (model, self.copy_of(places.iter().map(|place| *place as usize)));
            }
            (model, Self { chosen: Some(places.into()), ..self.clone() }.outlined())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_gives_back_its_observations_whole_and_by_model() {
        // Model 2 has too few rows to share, and only some rows have figures of their own beside the entry.
        let row = |index: u32| Observation {
            period: 7,
            model: if index == 4 { 2 } else { [0, 1, NO_MODEL][index as usize % 3] },
            session: index / 2,
            work: index,
            numerator: index.into(),
            denominator: 1.0,
            plain: if index % 4 == 2 { 0.5 } else { index.into() },
            agents_own: if index == 4 { 1.0 } else { 0.0 },
            ..Observation::default()
        };
        let rows: Vec<_> = (0..12).map(row).collect();
        let block = Block::all_of(&rows.iter().collect::<Vec<_>>()).remove(0);
        assert_eq!((block.iter().collect::<Vec<_>>(), block.outline.sessions), (rows, 6));
        let by_model: Vec<(u32, Vec<_>)> = block.by_model().map(|(model, own)| (model, own.iter().collect())).collect();
        let of = |places: &[u32]| places.iter().copied().map(row).collect::<Vec<_>>();
        assert_eq!(by_model, [(0, of(&[0, 3, 6, 9])), (1, of(&[1, 7, 10])), (2, of(&[4]))]);
    }
}
