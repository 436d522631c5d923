//! Reads the body of one OTLP request into evidence.

use super::reader::{FileRead, Reader};
use super::signal::{Encoding, Signal};
use super::skips::describe;
use super::{Collector, lines};
use crate::formats::otlp;

impl Reader {
    /// Takes a body that is already decompressed. The error says why it cannot be decoded, and quotes none of it.
    pub fn receive(&self, signal: Signal, encoding: Encoding, body: &[u8]) -> Result<FileRead, String> {
        let mut out = Collector::new(self);
        out.start(&otlp::FORMAT);
        match encoding {
            Encoding::Protobuf => {
                out.next_line(1, false);
                otlp::read_protobuf(signal, body, &mut out).map_err(|error| format!("not OTLP protobuf: {error}"))?;
            }
            Encoding::Json => {
                let mut spare = String::new();
                let (json, is_repaired) = lines::repair(body, &mut spare);
                out.next_line(1, is_repaired);
                otlp::read_json(json.trim_start_matches('\u{feff}'), &mut out).map_err(|error| {
                    format!("not OTLP JSON: {} at line {}, column {}", describe(&error), error.line(), error.column())
                })?;
            }
        }
        let mut read = out.finish(match signal {
            Signal::Traces => "otlp:traces",
            Signal::Logs => "otlp:logs",
        });
        read.source.size_bytes = body.len() as i64;
        Ok(read)
    }
}
