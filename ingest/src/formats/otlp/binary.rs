//! Files that are not text: one request in protobuf, or the Collector's length-prefixed messages.

use std::io::{self, Read};

use super::dialects::state;
use super::request::FORMAT;
use super::{protobuf, wire_json};
use crate::formats::Unreadable;
use crate::read::{Collector, LIMIT_BYTES, Reason};

/// How much of a file [`Framing::of`] needs.
pub(crate) const SNIFF_BYTES: u64 = 256;
const ZSTD: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];
/// The tags of protobuf's first two fields. The first is also a line break, but no text has the second.
const FIRST_FIELD: u8 = 0x0a;
const SECOND_FIELD: u8 = 0x12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Framing {
    Whole,
    /// Each message follows its length in four bytes, and may be compressed on its own.
    Prefixed,
}

impl Framing {
    pub(crate) fn of(start: &[u8]) -> Option<Self> {
        let is_protobuf = |bytes: &[u8]| bytes.first() == Some(&FIRST_FIELD) && bytes.contains(&SECOND_FIELD);
        match start {
            [0..=4, _, _, _, message @ ..] if is_protobuf(message) || message.starts_with(&ZSTD) => {
                Some(Self::Prefixed)
            }
            _ => is_protobuf(start).then_some(Self::Whole),
        }
    }

    pub(crate) fn read(self, mut input: impl Read, out: &mut Collector) -> io::Result<()> {
        out.start(&FORMAT);
        if self == Self::Whole {
            out.next_line(1, false);
            return read_message(up_to(LIMIT_BYTES + 1, input)?, out);
        }
        for number in 1.. {
            let prefix = up_to(4, &mut input)?;
            if prefix.is_empty() {
                break;
            }
            out.next_line(number, false);
            let length = prefix.try_into().map_or(usize::MAX, |prefix| u32::from_be_bytes(prefix) as usize);
            let message = up_to(length.min(LIMIT_BYTES + 1), &mut input)?;
            if message.len() < length && message.len() <= LIMIT_BYTES {
                out.skip(Reason::HalfWritten, "it will be read once it is complete");
                break;
            }
            read_message(message, out)?;
            if length > LIMIT_BYTES {
                io::copy(&mut input.by_ref().take((length - LIMIT_BYTES - 1) as u64), &mut io::sink())?;
            }
        }
        Ok(())
    }
}

fn up_to(bytes: usize, input: impl Read) -> io::Result<Vec<u8>> {
    let mut read = Vec::new();
    input.take(bytes as u64).read_to_end(&mut read)?;
    Ok(read)
}

fn read_message(mut message: Vec<u8>, out: &mut Collector) -> io::Result<()> {
    if message.starts_with(&ZSTD) && message.len() <= LIMIT_BYTES {
        message = up_to(LIMIT_BYTES + 1, zstd::Decoder::with_buffer(&*message)?)?;
    }
    if message.len() > LIMIT_BYTES {
        out.skip(Reason::TooLarge, "it is over the limit of 256 MiB for one message");
        return Ok(());
    }
    let items = if message.starts_with(b"{") {
        wire_json::items(&String::from_utf8_lossy(&message)).map_err(Unreadable::Json)
    } else {
        protobuf::any_signal(&message).map_err(|error| Unreadable::Bad(format!("not OTLP protobuf: {error}")))
    };
    match items {
        Ok(items) => state(items, out),
        Err(unreadable) => out.skip_unreadable(&unreadable),
    }
    Ok(())
}
