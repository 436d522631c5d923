//! Both sides' sessions as a contrast needs them: weighted, and summed by stratum.
//!
//! Most of a scan's arithmetic is here. A session has one or two rows, in no pattern, so the loops run over all rows
//! and do not branch where a session ends.

use std::ops::Range;

use super::sides::{Matching, Sides};

/// No session weighs more than one at this percentile of the denominator.
const CAP_PERCENTILE: f64 = 0.9;

/// A stratum's numerators and denominators, before and after.
#[derive(Clone, Copy, Default)]
pub(super) struct Stratum {
    pub(super) y: [f64; 2],
    pub(super) n: [f64; 2],
}

impl Stratum {
    pub(super) fn is_shared(&self) -> bool {
        self.n[0] > 0.0 && self.n[1] > 0.0
    }
}

/// One session's sums in one stratum, scaled by the session's weight.
#[derive(Clone, Copy)]
pub(super) struct Part {
    /// Its stratum's place.
    pub(super) place: u32,
    /// The sessions of both sides are numbered from 1.
    pub(super) session: u32,
    pub(super) y: f64,
    pub(super) n: f64,
}

/// What has been met of a stratum.
#[derive(Clone, Copy, Default)]
struct Met {
    place: u32,
    last_session: u32,
    last_part: u32,
}

pub(super) struct Layout {
    parts: Vec<Part>,
    /// Where each side's parts lie.
    of_sides: [Range<usize>; 2],
    /// The numbers of each side's sessions.
    pub(super) sessions: [Range<usize>; 2],
    pub(super) strata: Vec<Stratum>,
}

impl Layout {
    pub(super) fn new(matching: Matching, sides: &Sides) -> Self {
        // A large team has far more strata than a few weeks touch, so each gets its place when it is first met.
        let mut met = vec![Met::default(); sides.outline.largest_number as usize + 1];
        let (mut parts, mut sizes) =
            (Vec::<Part>::with_capacity(sides.outline.rows), vec![0.0; sides.outline.sessions + 1]);
        let (mut session, mut places) = (0_u32, 0_u32);
        let (mut of_sides, mut sessions) = ([0..0, 0..0], [0..0, 0..0]);
        for (side, blocks) in sides.blocks.iter().enumerate() {
            let (first_part, first_session) = (parts.len(), session as usize + 1);
            for block in blocks {
                let mut last = u64::MAX;
                for row in block.iter() {
                    session += u32::from(std::mem::replace(&mut last, row.session.into()) != u64::from(row.session));
                    let (y, n, met) = (sides.numerator(&row), row.denominator, &mut met[matching.stratum(&row)]);
                    sizes[session as usize] += n;
                    if met.last_session == session {
                        let part = &mut parts[met.last_part as usize];
                        (part.y, part.n) = (part.y + y, part.n + n);
                        continue;
                    }
                    let is_new = u32::from(met.place == 0);
                    places += is_new;
                    let place = met.place + is_new * places;
                    *met = Met { place, last_session: session, last_part: parts.len() as u32 };
                    parts.push(Part { place, session, y, n });
                }
            }
            (of_sides[side], sessions[side]) = (first_part..parts.len(), first_session..session as usize + 1);
        }

        let (weights, mut strata) = (weights(sizes), vec![Stratum::default(); places as usize + 1]);
        for (side, own) in of_sides.iter().enumerate() {
            for part in &mut parts[own.clone()] {
                let (weight, stratum) = (weights[part.session as usize], &mut strata[part.place as usize]);
                (part.y, part.n) = (weight * part.y, weight * part.n);
                (stratum.y[side], stratum.n[side]) = (stratum.y[side] + part.y, stratum.n[side] + part.n);
            }
        }
        Self { parts, of_sides, sessions, strata }
    }

    pub(super) fn parts(&self, side: usize) -> &[Part] {
        &self.parts[self.of_sides[side].clone()]
    }
}

/// Each session's weight, from its denominator.
fn weights(mut sizes: Vec<f64>) -> Vec<f64> {
    // Positive numbers are in the order of their bits, which are quicker to compare.
    let mut bits = Vec::with_capacity(sizes.len());
    bits.extend(sizes.iter().filter(|size| **size > 0.0).map(|size| size.to_bits()));
    let cap = match bits.len().checked_sub(1) {
        Some(last) => f64::from_bits(*bits.select_nth_unstable((last as f64 * CAP_PERCENTILE) as usize).1),
        None => f64::INFINITY,
    };
    sizes.iter_mut().for_each(|size| *size = if *size > cap { cap / *size } else { 1.0 });
    sizes
}
