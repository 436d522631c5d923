//! The expected values are those of `samples/logs/README.md`.

mod sessions;
mod tasks;

use crate::formats::tally::{self, read, sample, totals};

#[test]
fn kilo_code_is_told_by_the_names_of_its_folder_and_its_database() {
    let rows = read(&[sample("kilo-code")]);
    assert_eq!(totals(&rows), (2, 2, 3, 3_000, 150));
    assert!(rows.sessions.iter().all(|session| session.agent == "kilo-code"));
    assert_eq!(tally::calls(&rows), ["execute_command ok", "attempt_completion ok", "read not_found"]);
}
