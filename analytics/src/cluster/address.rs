//! A cluster's address, as it is written and read.

use std::fmt;
use std::str::FromStr;

use url::Url;

/// Where a scheduler listens.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cluster {
    pub(super) host: String,
    pub(super) port: u16,
}

impl FromStr for Cluster {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let read = |url: Url| Some(Self { host: url.host_str()?.to_owned(), port: url.port()? });
        let cluster = Url::parse(text).ok().and_then(read);
        // Whatever else the text holds, such as a password or a path, would be ignored.
        cluster
            .filter(|cluster| cluster.to_string() == text.trim_end_matches('/'))
            .ok_or("write it like df://HOST:PORT")
    }
}

impl fmt::Display for Cluster {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "df://{}:{}", self.host, self.port)
    }
}
