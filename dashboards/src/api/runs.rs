//! The routes that read runs. None starts one.

use tracewheel_engine::set::EvalSet;

use super::asked::Kind::{Text, Texts};
use super::asked::Parameter;
use super::cases::BLIND;
use super::route::Route;
use crate::error::Failure;

const SIDES: &[Parameter] = &[Parameter("a", Text, "The earlier run."), Parameter("b", Text, "The later run.")];
const RUNS: Parameter = Parameter("run", Texts, "The runs to show; all unless given.");

pub(super) fn all() -> Vec<Route> {
    vec![
        Route::rows("/runs/diff", "The cases that one run fixed and broke.", &[SIDES, &[BLIND]], async |asked| {
            let sides = asked.one("a").zip(asked.one("b"));
            let (a, b) = sides.ok_or_else(|| Failure::bad_request("name two runs, as `a` and `b`"))?;
            let set = EvalSet::read(asked.engine.eval_set())?;
            Ok(asked.engine.diff_runs([a, b], &set, asked.flag("blind")?).await?)
        })
        .for_readers(),
        Route::rows("/runs/grid", "Each case in each run.", &[&[RUNS, BLIND]], async |asked| {
            let set = EvalSet::read(asked.engine.eval_set())?;
            Ok(asked.engine.run_grid(&asked.all("run"), &set, asked.flag("blind")?).await?)
        })
        .for_readers(),
        Route::rows("/runs/{run}/quadrants", "A run's trials by outcome and tokens.", &[], async |asked| {
            Ok(asked.engine.run_quadrants(&asked.id).await?)
        })
        .for_readers(),
        Route::rows("/runs/{run}/score", "A run's success rate, pass^k, time and cost.", &[], async |asked| {
            Ok(asked.engine.score_run(&asked.id, &EvalSet::read(asked.engine.eval_set())?).await?)
        })
        .for_readers(),
    ]
}
