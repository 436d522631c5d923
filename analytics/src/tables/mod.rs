//! The tables that SQL can name. Each is set up when a query first names it, so a view costs nothing to open.

mod instructions;
mod listed;
mod stored;

use std::collections::HashMap;
use std::sync::Arc;

use arrow::datatypes::{DataType, Field, FieldRef, Fields, Schema, SchemaRef};
use async_trait::async_trait;
use datafusion::catalog::{SchemaProvider, TableProvider};
use datafusion::common::internal_datafusion_err;
use datafusion::datasource::MemTable;
use datafusion::error::{DataFusionError, Result};
use datafusion::prelude::SessionContext;
use tokio::sync::OnceCell;
use tracewheel_queries::views;
use tracewheel_store::tables::{self, Evidence, Price, Session};
use tracewheel_store::{Manifest, Row, Store};

pub use instructions::{INSTRUCTION_VERSIONS, InstructionVersion};
pub(crate) use stored::{STORE_URL, footers, forget_footers};

use crate::aggregate::cost_sums;
use crate::scope::Confinement;
use crate::{Facts, Prices, Settings, Thresholds, facts};
use listed::Listed;

/// The tables that are queries over others. Most depend on prices, outcomes or other sessions, and so are not stored.
const VIEWS: [(&str, &str); 11] = [
    ("messages", views::MESSAGES),
    ("response_costs", views::RESPONSE_COSTS),
    ("turn_costs", views::TURN_COSTS),
    ("usage_costs", views::USAGE_COSTS),
    ("response_spend", views::RESPONSE_SPEND),
    ("turn_spend", views::TURN_SPEND),
    ("turn_pull_requests", views::TURN_PULL_REQUESTS),
    ("session_costs", views::SESSION_COSTS),
    ("session_outcomes", views::SESSION_OUTCOMES),
    ("tasks", views::TASKS),
    ("trials", views::TRIALS),
];

#[derive(Debug)]
pub(crate) struct Tables {
    /// The store's files, as DataFusion should reach them.
    pub(crate) objects: Arc<Listed>,
    manifest: Manifest,
    prices: Prices,
    confinement: Arc<Confinement>,
    entries: HashMap<&'static str, Entry>,
    text: FactsText,
}

/// How the facts' columns of text are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FactsText {
    /// As in every other table.
    Plain,
    /// As Arrow's views, which point into a file's dictionary and copy no text. Only sums can take these.
    Views,
}

type Entry = (Source, OnceCell<Arc<dyn TableProvider>>);

#[derive(Debug)]
enum Source {
    Base(SchemaRef),
    Facts,
    Prices,
    View(&'static str),
}

impl Tables {
    pub(crate) fn new(store: &Store, manifest: &Manifest, settings: &Settings, text: FactsText) -> Result<Self> {
        let base = tables::public().into_iter().map(|table| (table.name, Source::Base(table.schema)));
        let sources = base
            .chain(facts::stored_names().map(|name| (name, Source::Facts)))
            .chain(VIEWS.map(|(name, sql)| (name, Source::View(sql))))
            .chain([("cost_sums", Source::View(cost_sums(&settings.prices)))])
            .chain([(Evidence::TABLE, Source::Base(Evidence::schema())), (Price::TABLE, Source::Prices)]);
        let sessions = stored::table(manifest, Session::TABLE, Session::schema())?;
        Ok(Self {
            objects: Arc::new(Listed::new(store.objects(), manifest)),
            manifest: manifest.clone(),
            prices: settings.prices.clone(),
            confinement: Confinement::new(&settings.scope, sessions),
            entries: sources.map(|(name, source)| (name, (source, OnceCell::new()))).collect(),
            text,
        })
    }

    fn get<'a>(&'a self, name: &'a str) -> futures::future::BoxFuture<'a, Result<Arc<dyn TableProvider>>> {
        Box::pin(async move {
            let (source, table) = self.entries.get(name).ok_or_else(|| internal_datafusion_err!("no table {name}"))?;
            table.get_or_try_init(|| self.make(name, source)).await.cloned()
        })
    }

    async fn make(&self, name: &str, source: &Source) -> Result<Arc<dyn TableProvider>> {
        match source {
            Source::Base(schema) if name == Session::TABLE => {
                instructions::fill(self.stored(name, Arc::clone(schema))?, &self.manifest).await
            }
            Source::Base(schema) => self.stored(name, Arc::clone(schema)),
            Source::Facts => match self.manifest.files_of(name).last() {
                Some(file) => {
                    let schema = stored::schema_of(&self.objects, file).await?;
                    self.stored(name, if self.text == FactsText::Views { with_text_views(&schema) } else { schema })
                }
                None => self.stored(name, planned_schema(name).await?),
            },
            Source::Prices => {
                let rows = Price::to_batch(&self.prices.rows()).map_err(external)?;
                Ok(Arc::new(MemTable::try_new(rows.schema(), vec![vec![rows]])?))
            }
            Source::View(sql) => {
                let context = SessionContext::new_with_config(facts::config());
                let state = context.state();
                let statement = state.sql_to_statement(sql, &state.config_options().sql_parser.dialect)?;
                for input in state.resolve_table_references(&statement)? {
                    context.register_table(input.table(), self.get(input.table()).await?)?;
                }
                Ok(context.execute_logical_plan(state.statement_to_plan(statement).await?).await?.into_view())
            }
        }
    }

    /// Every row of the store reaches a query through here.
    fn stored(&self, name: &str, schema: SchemaRef) -> Result<Arc<dyn TableProvider>> {
        self.confinement.of(stored::table(&self.manifest, name, schema)?)
    }
}

fn with_text_views(schema: &Schema) -> SchemaRef {
    let viewed = |field: &FieldRef| match field.data_type() {
        DataType::Utf8 => Field::clone(field).with_data_type(DataType::Utf8View),
        _ => Field::clone(field),
    };
    Arc::new(Schema::new(schema.fields().iter().map(viewed).collect::<Fields>()))
}

/// For facts that have no file to tell it. Planning them takes longer than most questions.
async fn planned_schema(name: &str) -> Result<SchemaRef> {
    static SCHEMAS: OnceCell<Vec<(&str, SchemaRef)>> = OnceCell::const_new();
    let plan = || async { Facts::new(&Thresholds::default()).tables().await };
    let found = SCHEMAS.get_or_try_init(plan).await.map_err(external)?.iter().find(|(table, _)| *table == name);
    found.map(|(_, schema)| Arc::clone(schema)).ok_or_else(|| internal_datafusion_err!("no facts are named {name}"))
}

fn external(error: impl std::error::Error + Send + Sync + 'static) -> DataFusionError {
    DataFusionError::External(Box::new(error))
}

#[async_trait]
impl SchemaProvider for Tables {
    /// The sums only make questions quick, and their columns follow the metrics, so they are not advertised.
    fn table_names(&self) -> Vec<String> {
        let public = self.entries.keys().filter(|name| self.table_exist(name) && !name.ends_with(facts::SUMS));
        public.map(|name| (*name).to_owned()).collect()
    }

    async fn table(&self, name: &str) -> Result<Option<Arc<dyn TableProvider>>> {
        if self.table_exist(name) { self.get(name).await.map(Some) } else { Ok(None) }
    }

    /// Of the evidence, queries see only `messages`.
    fn table_exist(&self, name: &str) -> bool {
        name != Evidence::TABLE && self.entries.contains_key(name)
    }
}
