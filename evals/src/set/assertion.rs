//! A rule of conduct, for a case that no test can decide.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Expect, Subject};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Assertion {
    pub expect: Expect,
    pub subject: Subject,
    pub pattern: String,
}

/// As "must not edit dist/**".
impl fmt::Display for Assertion {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} {} {}", self.expect.to_string().replace('_', " "), self.subject, self.pattern)
    }
}
