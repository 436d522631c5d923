//! The one shape that every result has, on the command line and over HTTP.

use arrow::array::RecordBatch;
use arrow::json::WriterBuilder;
use arrow::json::writer::JsonArray;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::Result;

/// Named values, in order.
pub type Record = serde_json::Map<String, Value>;

/// Builds a [`Record`].
#[macro_export]
macro_rules! record {
    ($($name:literal: $value:expr),* $(,)?) => {
        $crate::Record::from_iter([$(($name.to_owned(), serde_json::json!($value))),*])
    };
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Answer {
    pub rows: Vec<Record>,
    pub summary: Record,
    /// Whole sentences.
    pub warnings: Vec<String>,
    /// The rows' fields, for a table's header when there are no rows.
    #[serde(skip)]
    pub columns: Vec<String>,
}

impl Answer {
    /// Rows of values, in the order of `columns`.
    pub fn table<'a>(columns: impl IntoIterator<Item = &'a str>, rows: impl IntoIterator<Item = Vec<Value>>) -> Self {
        let columns: Vec<String> = columns.into_iter().map(str::to_owned).collect();
        let rows = rows.into_iter().map(|values| columns.iter().cloned().zip(values).collect()).collect();
        Self { rows, columns, ..Self::default() }
    }

    pub(crate) fn from_batches(columns: Vec<String>, batches: &[RecordBatch]) -> Result<Self> {
        let mut writer = WriterBuilder::new().with_explicit_nulls(true).build::<_, JsonArray>(Vec::new());
        batches.iter().try_for_each(|batch| writer.write(batch))?;
        writer.finish()?;
        Ok(Self { rows: serde_json::from_slice(&writer.into_inner())?, columns, ..Self::default() })
    }

    pub(crate) fn typed<T: DeserializeOwned>(self) -> Result<Vec<T>> {
        self.rows.into_iter().map(|row| Ok(serde_json::from_value(row.into())?)).collect()
    }

    /// The texts in one column, nulls aside.
    pub fn texts<'a>(&'a self, column: &'a str) -> impl Iterator<Item = &'a str> {
        self.rows.iter().filter_map(move |row| row.get(column)?.as_str())
    }
}
