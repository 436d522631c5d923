//! The flags that every command takes.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use tracewheel_engine::{Cluster, Tz, parse_zone};

#[derive(Args)]
pub(crate) struct Global {
    /// The store's folder, or s3://BUCKET/PREFIX [default: tracewheel/store in your data folder]
    #[arg(long, global = true, env = "TRACEWHEEL_STORE", value_name = "DIR")]
    pub(crate) store: Option<PathBuf>,
    /// Run the queries on the cluster whose scheduler is at df://HOST:PORT
    #[arg(long, global = true, env = "TRACEWHEEL_CLUSTER", value_name = "URL")]
    pub(crate) cluster: Option<Cluster>,
    /// A settings file [default: tracewheel.toml in the store, if it is there]
    #[arg(long, global = true, value_name = "FILE")]
    pub(crate) config: Option<PathBuf>,
    /// Where days and weeks begin, such as Europe/Berlin [default: UTC]
    #[arg(long, global = true, value_name = "ZONE", value_parser = parse_zone)]
    pub(crate) timezone: Option<Tz>,
    /// How results are printed
    #[arg(long, global = true, value_enum, default_value_t, ignore_case = true)]
    pub(crate) format: Format,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub(crate) enum Format {
    #[default]
    Table,
    Json,
    Csv,
    Markdown,
    Html,
}
