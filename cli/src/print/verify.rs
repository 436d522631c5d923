//! The layout of `cases verify`.

use anyhow::Result;
use tracewheel_engine::Answer;

use super::cells::{count, counted, raw};
use super::{Column, Printer, field};

impl Printer {
    pub(crate) fn verified_cases(self, answer: &Answer) -> Result<()> {
        let about = |name| field(&answer.summary, name);
        self.print(answer, |page| {
            page.lines(&format!("Verified {} of {}.", count(about("yes")), counted(about("cases"), "case")));
            page.table(&["case_id", "verified", "note", "narrowed_check"].map(Column::text), &answer.rows);
            page.lines(&format!("The end of each check's output is in {}, as `verified_output`.", raw(about("set"))));
        })
    }
}
