//! The tables of one commit, registered with DataFusion.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use arrow::array::RecordBatch;
use datafusion::catalog::{CatalogProvider, MemoryCatalogProvider};
use datafusion::common::ScalarValue;
use datafusion::execution::SendableRecordBatchStream;
use datafusion::execution::object_store::ObjectStoreUrl;
use datafusion::prelude::{DataFrame, SQLOptions, SessionContext};
use itertools::Itertools;
use tracewheel_store::tables::Outcome;
use tracewheel_store::{Row, Segment, Snapshot, Store};

use crate::metric::{Catalog, Metric};
pub(crate) use crate::tables::STORE_URL;
use crate::tables::{self, FactsText, Tables};
use crate::{Answer, Result, Settings, Thresholds, facts};

/// The store as of one commit. Later commits do not change its answers.
#[derive(Clone)]
pub struct View {
    pub(crate) store: Store,
    pub(crate) snapshot: Snapshot,
    pub(crate) context: SessionContext,
    pub(crate) settings: Settings,
    pub(crate) thresholds: Thresholds,
    pub(crate) catalog: Catalog,
    text: FactsText,
    /// The names of each query's columns.
    columns: Arc<Lists>,
    /// The values that each column of names has.
    pub(crate) values: Lists,
}

/// Lists that one question asks for many times, and that only a commit can change.
#[derive(Default)]
pub(crate) struct Lists(Mutex<HashMap<String, Vec<String>>>);

impl Clone for Lists {
    fn clone(&self) -> Self {
        Self(Mutex::new(self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()))
    }
}

impl Lists {
    pub(crate) fn get(&self, key: &str) -> Option<Vec<String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).get(key).cloned()
    }

    pub(crate) fn keep(&self, key: &str, list: Vec<String>) -> Vec<String> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).insert(key.to_owned(), list.clone());
        list
    }
}

/// The values that a query names as `$name`. Users' text reaches our own queries only this way.
#[derive(Clone, Debug, Default)]
pub(crate) struct Parameters(HashMap<String, ScalarValue>);

impl Parameters {
    pub(crate) fn named(name: &str, value: &str) -> Self {
        Self(HashMap::from([(name.to_owned(), value.into())]))
    }

    pub(crate) fn with(mut self, name: &str, value: impl Into<ScalarValue>) -> Self {
        self.0.insert(name.to_owned(), value.into());
        self
    }

    pub(crate) fn get(&self, name: &str) -> Option<&ScalarValue> {
        self.0.get(name)
    }

    /// Adds a value, and returns its name.
    pub(crate) fn bind(&mut self, value: impl Into<ScalarValue>) -> String {
        let name = format!("p{}", self.0.len());
        self.0.insert(name.clone(), value.into());
        format!("${name}")
    }

    /// Each name with its value as text, in an order that is always the same.
    pub(crate) fn spelled(&self) -> Vec<(String, String)> {
        self.0.iter().map(|(name, value)| (name.clone(), value.to_string())).sorted().collect()
    }
}

impl View {
    pub(crate) fn without_metrics(
        store: &Store,
        snapshot: Snapshot,
        settings: Settings,
        thresholds: Thresholds,
        text: FactsText,
    ) -> Result<Self> {
        let config = facts::config()
            .with_information_schema(true)
            .set_bool("datafusion.sql_parser.collect_spans", true)
            // The files already spread a scan over the cores, and a session's rows should stay in order.
            .with_round_robin_repartition(false);
        let runtime = settings.memory.runtime().with_cache_manager(tables::footers());
        let context = SessionContext::new_with_config_rt(config, runtime.build_arc()?);
        let tables = Tables::new(store, &snapshot.manifest, &settings, text)?;
        context.register_object_store(ObjectStoreUrl::parse(STORE_URL)?.as_ref(), tables.objects.clone());
        let schemas = MemoryCatalogProvider::new();
        schemas.register_schema("public", Arc::new(tables))?;
        context.register_catalog("datafusion", Arc::new(schemas));
        let context = crate::cluster::attach(context, &settings, store)?;

        let (catalog, columns, values) = Default::default();
        Ok(Self { store: store.clone(), snapshot, context, settings, thresholds, catalog, text, columns, values })
    }

    /// A view with no metrics of its own, of only some segments.
    pub(crate) fn of_segments(&self, segments: Vec<Segment>) -> Result<Self> {
        self.of_segments_under(segments, self.settings.clone())
    }

    /// The settings may differ from this view's only in where the queries run.
    pub(crate) fn of_segments_under(&self, segments: Vec<Segment>, settings: Settings) -> Result<Self> {
        self.narrowed_to(segments, settings, self.text)
    }

    /// A view of some segments for reading metrics' sums, which it does more quickly.
    pub(crate) fn for_sums(&self, segments: Vec<Segment>) -> Result<Self> {
        // A scope picks rows by plain text, and a cluster would send each batch with all that its views point to.
        let is_plain = self.settings.scope.is_limited() || self.settings.cluster.is_some();
        self.narrowed_to(segments, self.settings.clone(), if is_plain { FactsText::Plain } else { FactsText::Views })
    }

    fn narrowed_to(&self, segments: Vec<Segment>, settings: Settings, text: FactsText) -> Result<Self> {
        let snapshot = self.snapshot.with(self.snapshot.manifest.with_only(segments));
        let view = Self::without_metrics(&self.store, snapshot, settings, self.thresholds.clone(), text)?;
        // A filter's value that was found among all segments stays valid where these lack it.
        Ok(Self { columns: Arc::clone(&self.columns), values: self.values.clone(), ..view })
    }

    /// Whether a built-in metric's rows of one segment are the same whichever other segments there are.
    /// Only what a source of outcomes records is told from all its rows, which a limited scope sees by session.
    pub(crate) fn can_be_narrowed(&self) -> bool {
        !(self.settings.scope.is_limited() && self.snapshot.manifest.tables.contains_key(Outcome::TABLE))
    }

    /// A view of the segments that reach into some spans of time, unless that would leave none out.
    pub(crate) fn during(&self, spans: &[Range<i64>]) -> Result<Option<Self>> {
        let all = &self.snapshot.manifest.segments;
        let reaching = all.iter().filter(|segment| spans.iter().any(|span| segment.may_reach(span))).collect_vec();
        let is_narrower = self.can_be_narrowed() && (1..all.len()).contains(&reaching.len());
        is_narrower.then(|| self.of_segments(reaching.into_iter().cloned().collect())).transpose()
    }

    /// How many rows its queries pass on at a time.
    pub(crate) fn set_batch_rows(&self, rows: usize) {
        let config = self.context.copied_config().with_batch_size(rows);
        *self.context.state_ref().write().config_mut() = config;
    }

    /// A query with the settings' values written in.
    pub(crate) fn fill(&self, sql: &str) -> String {
        let sql = &self.settings.guardrails.fill(sql);
        self.thresholds.fill(sql).replace("$timezone", &format!("'{}'", self.settings.timezone.name()))
    }

    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    async fn frame(&self, sql: &str, parameters: &Parameters) -> Result<DataFrame> {
        Ok(self.context.sql_with_options(sql, read_only()).await?.with_param_values(parameters.0.clone())?)
    }

    pub(crate) async fn batches(&self, sql: &str, parameters: &Parameters) -> Result<Vec<RecordBatch>> {
        Ok(self.frame(sql, parameters).await?.collect().await?)
    }

    pub(crate) async fn stream(&self, sql: &str, parameters: &Parameters) -> Result<SendableRecordBatchStream> {
        Ok(self.frame(sql, parameters).await?.execute_stream().await?)
    }

    pub(crate) async fn answer(&self, sql: &str, parameters: &Parameters) -> Result<Answer> {
        let frame = self.frame(sql, parameters).await?;
        Answer::from_batches(column_names(&frame), &frame.collect().await?)
    }

    /// The names of a query's columns, without running it.
    pub(crate) async fn columns(&self, sql: &str) -> Result<Vec<String>> {
        match self.columns.get(sql) {
            Some(names) => Ok(names),
            None => Ok(self.columns.keep(sql, column_names(&self.context.sql_with_options(sql, read_only()).await?))),
        }
    }
}

impl Metric {
    /// A metric's file, under a view's settings.
    pub(crate) fn parse(name: &str, file: &str, view: &View) -> Result<Self, String> {
        Self::read(name, &view.fill(file), view.settings.guardrails.lacking(file))
    }
}

pub(crate) fn read_only() -> SQLOptions {
    SQLOptions::new().with_allow_ddl(false).with_allow_dml(false).with_allow_statements(false)
}

fn column_names(frame: &DataFrame) -> Vec<String> {
    frame.schema().fields().iter().map(|field| field.name().clone()).collect()
}
