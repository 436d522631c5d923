//! How much either transport takes in one request.

/// The limit on one body, after decompression.
pub(super) const BODY_BYTES: usize = 64 << 20;
