//! One step of a command, with its program and its role.

use super::programs::Invocation;
use super::roles::Role;
use super::step::Step;

pub(super) struct Part<'a> {
    pub(super) step: &'a Step,
    pub(super) call: Invocation<'a>,
    pub(super) role: Role,
}
