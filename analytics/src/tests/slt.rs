//! Runs the `.slt` files of `queries/tests`, whose README says how to write one.

use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;
use datafusion::common::ScalarValue;
use datafusion::datasource::MemTable;
use datafusion::prelude::{SessionContext, lit};
use itertools::Itertools;
use serde_json::Value;
use sqllogictest::{AsyncDB, DBOutput, DefaultColumnType, Runner};
use tracewheel_store::{Store, tables};

use super::metric_sql::assert_same_rows;
use super::{segment, view};
use crate::{Answer, Error, Facts, Result, Settings, Slice, TableRows, Thresholds, View, facts};

const FIGURES: [&str; 3] = ["numerator", "denominator", "left_out"];

struct Database {
    base: SessionContext,
    facts: Facts,
    settings: Settings,
    /// Of the rows so far. A statement drops it.
    view: Option<View>,
}

impl Database {
    fn new(facts: Facts) -> Result<Self> {
        let base = SessionContext::new_with_config(facts::config());
        for table in tables::public() {
            let required = table.schema.fields().iter().filter(|field| !field.is_nullable());
            let defaults = required.map(|field| {
                Result::<_>::Ok((field.name().clone(), lit(ScalarValue::new_default(field.data_type())?)))
            });
            let defaults = defaults.try_collect()?;
            base.register_table(
                table.name,
                Arc::new(MemTable::try_new(table.schema, vec![Vec::new()])?.with_column_defaults(defaults)),
            )?;
        }
        Ok(Self { base, facts, settings: Settings::default(), view: None })
    }

    async fn derive(&self) -> Result<View> {
        let mut base = Vec::new();
        for table in tables::public() {
            let batches = self.base.table(table.name).await?.collect().await?;
            base.push(TableRows { name: table.name, schema: table.schema, batches });
        }
        let store = Store::in_memory();
        Ok(view(&store, vec![segment(&store, &self.facts, &base, None).await?], self.settings.clone()).await)
    }
}

/// `metric NAME [BY,…]` gives each group's labels and sums, and `rows NAME COLUMN,…` the metric's own rows.
/// Anything else is SQL.
async fn ask(view: &View, question: &str) -> Result<Answer> {
    let words = question.split_whitespace().collect_vec();
    if let ["rows", name, columns] = words[..] {
        let body = &view.metrics().iter().find(|metric| metric.name == name).unwrap().sql;
        return view.sql(&format!("select {columns} from (\n{body}\n) as rows order by 1"), None).await;
    }
    let ["metric", name, by @ ..] = &words[..] else {
        return view.sql(question, None).await;
    };
    let by = by.iter().flat_map(|names| names.split(',')).map(str::to_owned).collect_vec();
    let answer = assert_same_rows(view, name, &by, &Slice::default()).await;
    Ok(Answer { columns: by.into_iter().chain(FIGURES.map(str::to_owned)).collect(), ..answer })
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => "NULL".to_owned(),
        Value::String(text) if text.is_empty() => "(empty)".to_owned(),
        Value::String(text) => text.clone(),
        other => other.as_f64().map_or_else(|| other.to_string(), |number| ((number * 1e6).round() / 1e6).to_string()),
    }
}

#[async_trait]
impl AsyncDB for Database {
    type Error = Error;
    type ColumnType = DefaultColumnType;

    async fn run(&mut self, sql: &str) -> Result<DBOutput<DefaultColumnType>> {
        if let Some(json) = sql.strip_prefix("set guardrails") {
            (self.settings.guardrails, self.view) = (serde_json::from_str(json)?, None);
            return Ok(DBOutput::StatementComplete(0));
        }
        if sql.starts_with("insert") {
            self.view = None;
            self.base.sql(sql).await?.collect().await?;
            return Ok(DBOutput::StatementComplete(0));
        }
        let view = match self.view.take() {
            Some(view) => view,
            None => self.derive().await?,
        };
        let Answer { columns, rows, .. } = ask(self.view.insert(view), sql).await?;
        let rows = rows.iter().map(|row| columns.iter().map(|column| cell(&row[column])).collect()).collect();
        Ok(DBOutput::Rows { types: vec![DefaultColumnType::Any; columns.len()], rows })
    }

    async fn shutdown(&mut self) {}
}

/// With `TRACEWHEEL_SLT`, only the files whose names hold that text.
fn files() -> Vec<std::path::PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../queries/tests");
    let wanted = std::env::var("TRACEWHEEL_SLT").unwrap_or_default();
    let files = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let is_wanted = |name: &str| name.ends_with(".slt") && name.contains(&wanted);
    files.filter(|path| is_wanted(&path.file_name().unwrap().to_string_lossy())).sorted().collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn facts_and_metrics_give_what_their_files_expect() {
    let (facts, files, mut failures) = (Facts::new(&Thresholds::default()), files(), Vec::new());
    assert!(!files.is_empty(), "there is no such file");
    for file in files {
        let mut runner = Runner::new(|| async { Database::new(facts.clone()) });
        failures.extend(runner.run_file_async(file).await.err().map(|error| error.to_string()));
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
