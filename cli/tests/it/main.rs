//! Tests that run the `tracewheel` binary on logs in a scratch folder.
//!
//! They are one program, so that they are linked once. A run of a debug build takes about a second,
//! so a test puts its cases into one store and asks about all of them at once.

mod activity;
mod adoption;
mod advice;
mod alerts;
mod anomalies;
mod api;
mod bad_input;
mod case_exports;
mod case_mining;
mod case_secrets;
mod case_starts;
mod case_verify;
mod cases;
#[cfg(feature = "cluster")]
mod cluster;
mod code_survival;
mod compare;
mod context;
mod delivery;
mod edit_metrics;
mod examples;
mod failure_metrics;
mod first_steps;
mod forget;
mod format_1;
mod grouping;
mod guardrails;
mod harness;
mod health;
mod inspect_runs;
mod invalid_calls;
mod judge;
#[cfg(target_os = "linux")]
mod large_file;
mod live;
mod model_choice;
mod mutations;
mod network;
mod otlp_answers;
mod outcome_git;
mod outcome_sheets;
mod own_metrics;
mod pitfalls;
mod prices;
mod privacy;
mod pseudonyms;
mod push;
mod push_refusals;
mod pushback;
mod ratios;
mod readings;
mod reference;
mod regressions;
mod rereading;
mod retry_metrics;
#[cfg(unix)]
mod run_start;
mod run_trust;
mod runs;
mod s3;
mod safe_defaults;
mod same_tables;
mod scrapes;
mod serve;
mod show;
mod spend;
mod sql;
mod stored_sums;
#[cfg(unix)]
mod team;
mod terminal;
mod text_choice;
mod tool_metrics;
mod trajectory_metrics;
mod upkeep;
mod windows;
