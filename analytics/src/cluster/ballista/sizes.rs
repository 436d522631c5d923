//! Lets the scheduler plan a scan without opening the store.
//!
//! Left alone, it would ask for the size of every file at once, and then read each footer. But a client has the sizes
//! from the manifest, and adds them to each file's address as `?BYTES,ROWS`.

use std::sync::Arc;

use arrow::datatypes::SchemaRef;
use async_trait::async_trait;
use datafusion::catalog::Session;
use datafusion::common::stats::Precision;
use datafusion::common::tree_node::Transformed;
use datafusion::common::{Result, Statistics, plan_datafusion_err};
use datafusion::datasource::listing::{ListingTable, ListingTableConfig, ListingTableUrl, PartitionedFile};
use datafusion::datasource::physical_plan::{FileGroup, FileScanConfigBuilder};
use datafusion::datasource::table_schema::TableSchema;
use datafusion::datasource::{TableProvider, TableType, provider_as_source, source_as_provider};
use datafusion::execution::context::QueryPlanner;
use datafusion::logical_expr::{Expr, LogicalPlan, TableScan};
use datafusion::physical_plan::ExecutionPlan;
use datafusion::physical_planner::{DefaultPhysicalPlanner, PhysicalPlanner};

/// The same files, by the addresses at which the cluster finds them.
pub(super) async fn moved(table: &ListingTable, session: &dyn Session, store_url: &str) -> Result<ListingTable> {
    let groups = table.list_files_for_scan(session, &[], None).await?.file_groups;
    let mut urls = Vec::new();
    for file in groups.iter().flat_map(FileGroup::files) {
        let rows = file.statistics.as_ref().and_then(|known| known.num_rows.get_value().copied()).unwrap_or(0);
        urls.push(ListingTableUrl::parse(format!("{store_url}/{}?{},{rows}", file.path(), file.object_meta.size))?);
    }
    let config = ListingTableConfig::new_with_multi_paths(urls);
    ListingTable::try_new(config.with_listing_options(table.options().clone()).with_schema(table.schema()))
}

/// A file's bytes and rows.
fn sizes_of(url: &ListingTableUrl) -> Option<(u64, usize)> {
    let (bytes, rows) = url.get_url().query()?.split_once(',')?;
    Some((bytes.parse().ok()?, rows.parse().ok()?))
}

/// The scheduler's planner.
#[derive(Debug)]
pub(super) struct BySizes;

#[async_trait]
impl QueryPlanner for BySizes {
    async fn create_physical_plan(&self, plan: &LogicalPlan, session: &dyn Session) -> Result<Arc<dyn ExecutionPlan>> {
        let plan = plan.clone().transform_up_with_subqueries(unopened)?.data;
        DefaultPhysicalPlanner::default().create_physical_plan(&plan, session).await
    }
}

fn unopened(node: LogicalPlan) -> Result<Transformed<LogicalPlan>> {
    let LogicalPlan::TableScan(scan) = node else { return Ok(Transformed::no(node)) };
    let provider = source_as_provider(&scan.source)?;
    let Some(table) = provider.downcast_ref::<ListingTable>() else {
        return Ok(Transformed::no(LogicalPlan::TableScan(scan)));
    };
    let source = provider_as_source(Arc::new(Unopened(table.clone())));
    Ok(Transformed::yes(LogicalPlan::TableScan(TableScan { source, ..scan })))
}

/// A table that `moved` made. A file that is not there fails when an executor reads it.
#[derive(Debug)]
struct Unopened(ListingTable);

#[async_trait]
impl TableProvider for Unopened {
    fn schema(&self) -> SchemaRef {
        self.0.schema()
    }

    fn table_type(&self) -> TableType {
        TableType::Base
    }

    /// The filters are steps of the plan too, and reach the files from there.
    async fn scan(
        &self,
        session: &dyn Session,
        projection: Option<&Vec<usize>>,
        _: &[Expr],
        limit: Option<usize>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let foreign = || plan_datafusion_err!("the client is not this version of Tracewheel");
        let (urls, format, schema) = (self.0.table_paths(), &self.0.options().format, self.0.schema());
        let (mut files, mut all_rows) = (Vec::new(), 0_usize);
        for url in urls {
            let (bytes, rows) = sizes_of(url).ok_or_else(foreign)?;
            files.push(PartitionedFile::new(url.prefix().to_string(), bytes));
            all_rows = all_rows.saturating_add(rows);
        }
        let store_url = urls.first().ok_or_else(foreign)?.object_store();
        let config = FileScanConfigBuilder::new(store_url, format.file_source(TableSchema::from(&schema)))
            .with_file_groups(FileGroup::new(files).split_files(session.config().target_partitions()))
            // As in the embedded engine, this only tells which side of a join is the smaller.
            .with_statistics(Statistics::new_unknown(&schema).with_num_rows(Precision::Inexact(all_rows)))
            .with_projection_indices(projection.cloned())?
            .with_limit(limit)
            .build();
        format.create_physical_plan(session, config).await
    }
}
