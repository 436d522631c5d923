//! Which format of store this build writes and reads.

/// The version of the manifest and of the evidence. A store with a higher one is refused. Version 2 adds the
/// journal, and settings and evidence that a reader of version 1 would ignore or undo.
pub const FORMAT_VERSION: u32 = 2;
