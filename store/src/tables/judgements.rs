use crate::Time;
use crate::column::table;

table! {
    /// A model's latest opinion of one root session. Its verdict is also in `outcomes`, with the source `judge`.
    Judgement in "judgements" {
        /// The session judged.
        session_id: String,
        /// The same.
        root_session_id: String,
        /// The model that judged.
        judge: String,
        /// When.
        recorded_at: Option<Time>,
        /// Changes with the judge, its instructions and the session's length.
        stamp: u64,
        /// A hash of the case's rubric, for a trial that was judged by one.
        rubric_stamp: Option<String>,
        /// Whether the judge thinks that the task was done.
        passed: Option<bool>,
        /// How well the result meets the request, from 0 to 1.
        outcome_score: Option<f64>,
        /// How direct and careful the work was, from 0 to 1.
        execution_score: Option<f64>,
        /// The main cause of what went wrong, as for cases.
        cause: Option<String>,
        /// The judge's own words.
        reason: Option<String>,
        /// The calls that the judge saw. Empty if its answer was unusable.
        shown_call_ids: Vec<String>,
        /// Those that it marked as leading nowhere.
        invalid_call_ids: Vec<String>,
        /// Why the session is unjudged. Null for a usable answer.
        problem: Option<String>,
    }
}
