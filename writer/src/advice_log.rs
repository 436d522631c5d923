//! Takes what was quoted from logs out of the team's log of advice. Dates and the team's own words stay.

use tracewheel_analytics::{ADVICE_LOG, AdviceLog};
use tracewheel_store::Manifest;

use crate::Result;
use crate::sections::{keep, stored};

/// Blanks the decisions that may quote a session that `is_gone`.
pub(crate) fn blank_quotes(manifest: &mut Manifest, is_gone: impl Fn(&str) -> bool) -> Result<()> {
    let mut log: AdviceLog = stored(manifest, ADVICE_LOG)?;
    log.values_mut().for_each(|decision| decision.forget(&is_gone));
    keep(manifest, ADVICE_LOG, &log);
    Ok(())
}
