//! Rewrites an optimised plan into one that means the same after Ballista has encoded and decoded it.

use std::sync::Arc;

use arrow::datatypes::{DataType, Field, Schema};
use datafusion::catalog::Session;
use datafusion::common::tree_node::Transformed;
use datafusion::common::{DFSchema, Result, ScalarValue, not_impl_err};
use datafusion::datasource::empty::EmptyTable;
use datafusion::datasource::listing::ListingTable;
use datafusion::datasource::{provider_as_source, source_as_provider};
use datafusion::logical_expr::{Expr, LogicalPlan, LogicalPlanBuilder, Projection, TableScan, Union, lit};
use datafusion::physical_plan::execute_stream;
use datafusion::physical_planner::{DefaultPhysicalPlanner, PhysicalPlanner};
use futures::TryStreamExt;
use itertools::Itertools;

use super::sizes::moved;

/// The most rows of a table that is not stored, such as the prices, that a plan may carry.
const CARRIED_ROWS: usize = 20_000;

type Rows = Vec<Vec<Expr>>;

pub(super) async fn rewrite(plan: &LogicalPlan, session: &dyn Session, store_url: &str) -> Result<LogicalPlan> {
    let mut scans = Vec::new();
    plan.clone().transform_up_with_subqueries(|node| {
        match &node {
            LogicalPlan::TableScan(scan) => scans.push(scan.clone()),
            LogicalPlan::RecursiveQuery(_) => return not_impl_err!("a recursive query cannot run on a cluster"),
            LogicalPlan::Analyze(_) => return not_impl_err!("`explain analyze` cannot run on a cluster"),
            _ => {}
        }
        Ok(Transformed::no(node))
    })?;

    // Reading a table waits, which a rewrite cannot. The second walk meets the scans in the same order.
    let mut replacements = Vec::new();
    for scan in scans {
        replacements.push(match source_as_provider(&scan.source)?.downcast_ref::<ListingTable>() {
            Some(table) => {
                let source = provider_as_source(Arc::new(moved(table, session, store_url).await?));
                LogicalPlan::TableScan(TableScan { source, ..scan })
            }
            None => constant(&scan.projected_schema, read(&scan, session).await?)?,
        });
    }
    let mut replacements = replacements.into_iter();
    let rewritten = plan.clone().transform_up_with_subqueries(|node| {
        Ok(Transformed::yes(match node {
            LogicalPlan::TableScan(_) => replacements.next().unwrap_or(node),
            _ => mend(node)?,
        }))
    })?;
    Ok(rewritten.data)
}

async fn read(scan: &TableScan, session: &dyn Session) -> Result<Rows> {
    let plan = LogicalPlan::TableScan(scan.clone());
    let plan = DefaultPhysicalPlanner::default().create_physical_plan(&plan, session).await?;
    let (mut batches, mut rows) = (execute_stream(plan, session.task_ctx())?, Rows::new());
    while let Some(batch) = batches.try_next().await? {
        if rows.len() + batch.num_rows() > CARRIED_ROWS {
            let table = &scan.table_name;
            return not_impl_err!("`{table}` is not stored, and a cluster is sent at most {CARRIED_ROWS} rows of it");
        }
        for row in 0..batch.num_rows() {
            let values = batch.columns().iter().map(|column| ScalarValue::try_from_array(column, row).map(lit));
            rows.push(values.try_collect()?);
        }
    }
    Ok(rows)
}

/// Mends what the encoding would lose, and saves levels, of which it allows about 45.
fn mend(node: LogicalPlan) -> Result<LogicalPlan> {
    match node {
        // Its columns are not encoded.
        LogicalPlan::EmptyRelation(empty) if !empty.produce_one_row => constant(&empty.schema, Rows::new()),
        // It is decoded with the names of its first input, which the optimiser may have removed.
        LogicalPlan::Union(union) => {
            let decoded = LogicalPlan::Union(Union::try_new_with_loose_types(union.inputs)?);
            let columns = decoded.schema().columns();
            if columns == union.schema.columns() {
                return Ok(decoded);
            }
            project(Arc::new(decoded), columns.into_iter().map(Expr::Column), &union.schema)
        }
        LogicalPlan::SubqueryAlias(alias) => match alias.input.as_ref() {
            LogicalPlan::Projection(inner) => project(Arc::clone(&inner.input), inner.expr.clone(), &alias.schema),
            _ => Ok(LogicalPlan::SubqueryAlias(alias)),
        },
        _ => Ok(node),
    }
}

/// These rows, under a schema's names.
fn constant(schema: &DFSchema, mut rows: Rows) -> Result<LogicalPlan> {
    // A spare column keeps the number of rows where the query reads none of the others.
    let source = if rows.is_empty() {
        let types = schema.fields().iter().map(|field| field.data_type().clone()).chain([DataType::Boolean]);
        let fields = types.enumerate().map(|(index, kind)| Field::new(format!("column{index}"), kind, true));
        let table = EmptyTable::new(Arc::new(Schema::new(fields.collect_vec())));
        LogicalPlanBuilder::scan("no_rows", provider_as_source(Arc::new(table)), None)?.build()?
    } else {
        rows.iter_mut().for_each(|row| row.push(lit(true)));
        LogicalPlanBuilder::values(rows)?.build()?
    };
    let columns = source.schema().columns().into_iter().map(Expr::Column);
    project(Arc::new(source), columns, schema)
}

/// A value for each of a schema's columns, under that column's name.
fn project(input: Arc<LogicalPlan>, values: impl IntoIterator<Item = Expr>, schema: &DFSchema) -> Result<LogicalPlan> {
    let named = values.into_iter().zip(schema.columns());
    let named = named.map(|(value, column)| value.unalias().alias_qualified(column.relation, column.name));
    Ok(LogicalPlan::Projection(Projection::try_new(named.collect(), input)?))
}
