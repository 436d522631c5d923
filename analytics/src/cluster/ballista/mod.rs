//! The cluster itself. Its planner stands where DataFusion's own would, so no query can pass it by.

mod files;
mod job;
mod joins;
mod limits;
mod portable;
mod processes;
mod scheduler;
mod sizes;
mod tasks;

use std::sync::Arc;

use async_trait::async_trait;
use ballista::prelude::SessionConfigExt;
use ballista_core::optimizer::with_ballista_optimizer_rules;
use datafusion::catalog::Session;
use datafusion::common::Result;
use datafusion::execution::SessionStateBuilder;
use datafusion::execution::context::QueryPlanner;
use datafusion::logical_expr::LogicalPlan;
use datafusion::physical_plan::ExecutionPlan;
use datafusion::physical_plan::streaming::StreamingTableExec;
use datafusion::physical_planner::{DefaultPhysicalPlanner, PhysicalPlanner};
use datafusion::prelude::SessionContext;
use tracewheel_store::Store;

use super::Cluster;
use job::Job;
pub(super) use processes::{execute, schedule};
use scheduler::Scheduler;

pub(super) fn attach(context: &SessionContext, cluster: &Cluster, store: &Store) -> crate::Result<SessionContext> {
    let planner = Planner { scheduler: Scheduler::new(cluster)?, store_url: files::url_of(store)? };
    let state = context.state();
    // Both turn subqueries into joins, which is the only form in which Ballista can spread them.
    let (config, rules) =
        (state.config().clone().upgrade_for_ballista(), with_ballista_optimizer_rules(state.optimizers()));
    let state = SessionStateBuilder::new_from_existing(state)
        .with_config(config.with_create_default_catalog_and_schema(false))
        .with_optimizer_rules(rules)
        .with_query_planner(Arc::new(planner));
    Ok(SessionContext::new_with_state(state.build()))
}

#[derive(Debug)]
struct Planner {
    scheduler: Scheduler,
    store_url: String,
}

#[async_trait]
impl QueryPlanner for Planner {
    async fn create_physical_plan(&self, plan: &LogicalPlan, session: &dyn Session) -> Result<Arc<dyn ExecutionPlan>> {
        if matches!(plan, LogicalPlan::Explain(_) | LogicalPlan::DescribeTable(_)) {
            // These run no query.
            return DefaultPhysicalPlanner::default().create_physical_plan(plan, session).await;
        }
        let schema = Arc::clone(plan.schema().inner());
        let job = Job {
            scheduler: self.scheduler.clone(),
            plan: portable::rewrite(plan, session, &self.store_url).await?,
            schema: Arc::clone(&schema),
            config: session.config().clone(),
            session_id: session.session_id().to_owned(),
        };
        Ok(Arc::new(StreamingTableExec::try_new(schema, vec![Arc::new(job)], None, [], false, None)?))
    }
}
