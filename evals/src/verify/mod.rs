//! Shows that a case's check fails at the start and passes on the reference.

mod command;
mod examine;
mod plan;
mod runners;
#[cfg(test)]
mod tests;
mod words;

pub use plan::Verification;
