//! Tries a destination and sends it nothing, for a push that will later run with nobody watching.

use tracewheel_ingest::check_machine;

use super::client::{Client, Destination};
use crate::{Error, Result};

impl Destination {
    /// Fails for what a sender would refuse before its first request.
    pub fn check(&self) -> Result<()> {
        Client::new(self)?;
        let Some(machine) = &self.machine else { return Ok(()) };
        check_machine(machine).map_err(|cause| Error::Refused(cause.to_owned()))
    }

    /// Fails unless a server there lets the token send.
    pub async fn reach(&self) -> Result<()> {
        Client::new(self)?.server_rules().await.map(drop)
    }
}
