//! A view for someone who may not see everything. The limits are on the tables and the list of
//! metrics, so no question has to remember them.

mod confined;
mod labels;
mod limits;

pub(crate) use confined::Confinement;
pub use limits::Scope;
