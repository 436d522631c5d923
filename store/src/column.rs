//! Rust values as Arrow columns, so that a table is declared once, as a documented struct.

use std::sync::Arc;

use arrow::array::{
    Array, ArrayRef, AsArray, BooleanArray, ListBuilder, PrimitiveArray, RecordBatch, StringBuilder,
    TimestampMillisecondArray,
};
use arrow::datatypes::{DataType, Float64Type, Int64Type, SchemaRef, TimeUnit, TimestampMillisecondType, UInt64Type};
use chrono::Utc;
use serde::{Deserialize, Serialize};

use crate::Result;

/// Milliseconds since the Unix epoch, in UTC.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Time(pub i64);

impl Time {
    pub fn now() -> Self {
        Self(Utc::now().timestamp_millis())
    }
}

/// One row of a stored table.
pub trait Row: Sized {
    const TABLE: &'static str;
    /// What one row stands for.
    const GRAIN: &'static str;
    /// Each column's name and meaning.
    const COLUMNS: &'static [(&'static str, &'static str)];

    fn schema() -> SchemaRef;
    fn to_batch(rows: &[Self]) -> Result<RecordBatch>;
    /// Columns that the batch lacks take their default, so a projection can be read too.
    fn from_batch(batch: &RecordBatch) -> Vec<Self>;
}

/// A type that a table's field can have. `Option<T>` is the same column with nulls.
pub trait Column: Sized {
    fn data_type() -> DataType;
    fn build<'a>(values: impl Iterator<Item = Option<&'a Self>>) -> ArrayRef
    where
        Self: 'a;
    fn get(array: &dyn Array, row: usize) -> Option<Self>;
}

impl<T: Column> Column for Option<T> {
    fn data_type() -> DataType {
        T::data_type()
    }
    fn build<'a>(values: impl Iterator<Item = Option<&'a Self>>) -> ArrayRef
    where
        Self: 'a,
    {
        T::build(values.map(|value| value.and_then(Option::as_ref)))
    }
    fn get(array: &dyn Array, row: usize) -> Option<Self> {
        array.is_valid(row).then(|| T::get(array, row))
    }
}

macro_rules! number_column {
    ($rust:ty, $arrow:ty, $data_type:expr) => {
        impl Column for $rust {
            fn data_type() -> DataType {
                $data_type
            }
            fn build<'a>(values: impl Iterator<Item = Option<&'a Self>>) -> ArrayRef {
                Arc::new(values.map(|value| value.copied()).collect::<PrimitiveArray<$arrow>>())
            }
            fn get(array: &dyn Array, row: usize) -> Option<Self> {
                Some(array.as_primitive_opt::<$arrow>()?.value(row))
            }
        }
    };
}
number_column!(i64, Int64Type, DataType::Int64);
number_column!(u64, UInt64Type, DataType::UInt64);
number_column!(f64, Float64Type, DataType::Float64);

impl Column for bool {
    fn data_type() -> DataType {
        DataType::Boolean
    }
    fn build<'a>(values: impl Iterator<Item = Option<&'a Self>>) -> ArrayRef {
        Arc::new(values.map(|value| value.copied()).collect::<BooleanArray>())
    }
    fn get(array: &dyn Array, row: usize) -> Option<Self> {
        Some(array.as_boolean_opt()?.value(row))
    }
}

impl Column for Time {
    fn data_type() -> DataType {
        DataType::Timestamp(TimeUnit::Millisecond, Some("UTC".into()))
    }
    fn build<'a>(values: impl Iterator<Item = Option<&'a Self>>) -> ArrayRef {
        let times: TimestampMillisecondArray = values.map(|time| time.map(|time| time.0)).collect();
        Arc::new(times.with_timezone("UTC"))
    }
    fn get(array: &dyn Array, row: usize) -> Option<Self> {
        Some(Time(array.as_primitive_opt::<TimestampMillisecondType>()?.value(row)))
    }
}

impl Column for String {
    fn data_type() -> DataType {
        DataType::Utf8
    }
    fn build<'a>(values: impl Iterator<Item = Option<&'a Self>>) -> ArrayRef {
        // Sized first, since growing would copy the text again and again.
        let values: Vec<_> = values.collect();
        let mut texts =
            StringBuilder::with_capacity(values.len(), values.iter().flatten().map(|text| text.len()).sum());
        texts.extend(values);
        Arc::new(texts.finish())
    }
    fn get(array: &dyn Array, row: usize) -> Option<Self> {
        Some(array.as_string_opt::<i32>()?.value(row).to_owned())
    }
}

impl Column for Vec<String> {
    fn data_type() -> DataType {
        DataType::new_list(DataType::Utf8, true)
    }
    fn build<'a>(values: impl Iterator<Item = Option<&'a Self>>) -> ArrayRef {
        let mut lists = ListBuilder::new(StringBuilder::new());
        for list in values {
            lists.append_option(list.map(|list| list.iter().map(Some)));
        }
        Arc::new(lists.finish())
    }
    fn get(array: &dyn Array, row: usize) -> Option<Self> {
        let items = array.as_list_opt::<i32>()?.value(row);
        Some(items.as_string_opt::<i32>()?.iter().flatten().map(str::to_owned).collect())
    }
}

/// Declares a table: its row struct, its schema, and the text of its reference page.
macro_rules! table {
    (
        $(#[doc = $grain:literal])+
        $row:ident in $table:literal {
            $($(#[doc = $doc:literal])+ $column:ident: $type:ty,)+
        }
    ) => {
        $(#[doc = $grain])+
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct $row {
            $($(#[doc = $doc])+ pub $column: $type,)+
        }

        impl $crate::Row for $row {
            const TABLE: &'static str = $table;
            const GRAIN: &'static str = concat!($($grain),+);
            const COLUMNS: &'static [(&'static str, &'static str)] =
                &[$((stringify!($column), concat!($($doc),+))),+];

            fn schema() -> arrow::datatypes::SchemaRef {
                use arrow::datatypes::{Field, Schema};
                // Every column is nullable, so that files written before a column existed still read.
                std::sync::Arc::new(Schema::new(vec![
                    $(Field::new(stringify!($column), <$type as $crate::Column>::data_type(), true)),+
                ]))
            }

            fn to_batch(rows: &[Self]) -> $crate::Result<arrow::array::RecordBatch> {
                let columns = vec![
                    $(<$type as $crate::Column>::build(rows.iter().map(|row| Some(&row.$column)))),+
                ];
                Ok(arrow::array::RecordBatch::try_new(Self::schema(), columns)?)
            }

            fn from_batch(batch: &arrow::array::RecordBatch) -> Vec<Self> {
                let mut rows = vec![Self::default(); batch.num_rows()];
                $(if let Some(array) = batch.column_by_name(stringify!($column)) {
                    for (index, row) in rows.iter_mut().enumerate() {
                        row.$column = $crate::Column::get(array.as_ref(), index).unwrap_or_default();
                    }
                })+
                rows
            }
        }
    };
}
pub(crate) use table;
