//! Reads the built-in metrics and the user's files into a catalog.

use super::{BUILT_IN, Catalog, Metric};
use crate::slice::plain_name;
use crate::{Error, QueryFile, Result, View};

pub(crate) async fn load_catalog(view: &View) -> Result<Catalog> {
    let mut catalog = Catalog::default();
    for (query, read) in BUILT_IN.iter() {
        let faulty = |fault| Error::Usage(format!("{}.sql: {fault}", query.name));
        let metric = if query.sql.contains('$') { Metric::parse(query.name, query.sql, view) } else { read.clone() };
        catalog.metrics.push(metric.map_err(faulty)?);
    }
    for file in &view.settings.queries {
        let name = plain_name(&file.path.file_stem().unwrap_or_default().to_string_lossy());
        match view.screen(check(&catalog, view, &name, file).await).await {
            Ok(metric) => catalog.metrics.push(metric),
            Err(fault) => catalog.faults.push((name, format!("{}: {fault}", file.path.display()))),
        }
    }
    Ok(catalog)
}

async fn check(catalog: &Catalog, view: &View, name: &str, file: &QueryFile) -> Result<Metric, String> {
    if catalog.metrics.iter().any(|metric| metric.name == name) {
        return Err(format!("another metric is named `{name}`; rename the file"));
    }
    view.own_metric(name, file).await
}
