//! Why the two figures beside a clear change do not show it.

use crate::words::signed;

/// The figures hide a change if they show less than this part of it.
const LEAST_SHOWN: f64 = 0.5;

/// `change` is the log ratio on like work, and `mix` that of the workload, which is called `workload`. All else that
/// sets the figures apart from the change comes from scaling down long sessions.
pub(super) fn caveat([before, after]: [f64; 2], change: f64, mix: Option<f64>, workload: &str) -> Option<String> {
    let plain = (after / before).ln();
    (plain / change < LEAST_SHOWN).then(|| {
        let why = match mix.filter(|mix| mix / (plain - change) >= 0.5) {
            Some(mix) => format!("the {workload} differs, and accounts for {}", signed(mix.exp_m1())),
            None => "the longest sessions weigh more in them".to_owned(),
        };
        format!("The two figures hide the change, since {why}.")
    })
}

#[cfg(test)]
mod tests {
    use super::caveat;

    #[test]
    fn figures_that_stand_still_or_go_the_other_way_get_their_reason() {
        let (workload, sessions) = ("the workload differs", "the longest sessions weigh more in them");
        // The change and the mix are given as factors.
        for (figures, change, mix, why) in [
            ([8.0, 8.0], 0.5_f64, 2.0_f64, Some(format!("{workload}, and accounts for +100%"))),
            ([8.0, 6.0], 1.5, 0.5, Some(format!("{workload}, and accounts for -50%"))),
            ([8.0, 7.6], 0.5, 1.9, Some(format!("{workload}, and accounts for +90%"))),
            ([8.0, 16.0], 0.5, 1.1, Some(sessions.to_owned())),
            ([8.0, 5.0], 0.5, 1.25, None),
            ([8.0, 32.0], 2.0, 2.0, None),
            ([8.0, 0.0], 0.1, 1.0, None),
            ([0.0, 8.0], 9.0, 1.0, None),
        ] {
            let expected = why.map(|why| format!("The two figures hide the change, since {why}."));
            assert_eq!(caveat(figures, change.ln(), Some(mix.ln()), "workload"), expected, "{figures:?}");
        }
    }
}
