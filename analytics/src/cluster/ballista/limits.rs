//! The sizes that a client, the scheduler and the executors must all allow.

/// Plans are encoded and decoded by recursion with large frames, which overflows a usual stack.
pub(super) const STACK_BYTES: usize = 64 << 20;
pub(super) const MESSAGE_BYTES: u32 = 256 << 20;
