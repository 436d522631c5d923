//! The flags that narrow a question to some rows.

use clap::Args;
use tracewheel_engine::Slice;

#[derive(Args)]
pub(crate) struct SliceFlags {
    /// Keep rows with this value, or without it as K!=V; can be repeated
    #[arg(long = "where", value_name = "K=V")]
    filters: Vec<String>,
    /// The first day, week, month or time
    #[arg(long, value_name = "DATE")]
    since: Option<String>,
    /// The last day, week, month or time, which is included
    #[arg(long, value_name = "DATE")]
    until: Option<String>,
}

impl From<SliceFlags> for Slice {
    fn from(SliceFlags { filters, since, until }: SliceFlags) -> Self {
        Self { filters, since, until }
    }
}
