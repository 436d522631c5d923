//! The stored tables. Each is a struct whose comments become its reference page.

mod bookkeeping;
mod calls;
mod judgements;
mod kept;
mod prices;
mod sessions;

use arrow::datatypes::SchemaRef;

pub use bookkeeping::{Evidence, Fingerprint, Link, Skip, Source, Tombstone};
pub use calls::{FileEdit, ModelCall, ToolCall};
pub use judgements::Judgement;
pub use kept::{LineHashes, TurnKept};
pub use prices::Price;
pub use sessions::{Event, Outcome, Session, Turn};

use crate::Row;

/// The column that every table of a segment has, and by which sessions move between segments.
pub const ROOT_COLUMN: &str = "root_session_id";

/// A table's name, schema and documentation.
#[derive(Clone, Debug)]
pub struct Table {
    pub name: &'static str,
    pub grain: &'static str,
    pub columns: &'static [(&'static str, &'static str)],
    pub schema: SchemaRef,
}

impl Table {
    pub fn of<R: Row>() -> Self {
        Self { name: R::TABLE, grain: R::GRAIN, columns: R::COLUMNS, schema: R::schema() }
    }
}

/// The tables that SQL can name.
pub fn public() -> Vec<Table> {
    vec![
        Table::of::<Session>(),
        Table::of::<Turn>(),
        Table::of::<ModelCall>(),
        Table::of::<ToolCall>(),
        Table::of::<FileEdit>(),
        Table::of::<Event>(),
        Table::of::<Outcome>(),
        Table::of::<TurnKept>(),
        Table::of::<Judgement>(),
        Table::of::<Source>(),
        Table::of::<Skip>(),
    ]
}
