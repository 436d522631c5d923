//! The keys of records that mean little until they meet others.
//!
//! Telemetry tells of one call in up to three spans, which arrive in any order. Each span's part is
//! stored under a key that says where it came from, and `derive` puts the parts together.

use super::LOCAL_KEY;

/// What a span or an event says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Part {
    /// A request to the model whose messages are not shown, which may have begun a turn.
    Opening,
    /// A user's message in a request.
    Prompt,
    /// An earlier answer in a request. What comes before it is history.
    History,
    /// A call's result, as a request gave it to the model.
    Heard,
    Response,
    /// The text of a response.
    Said,
    /// A call in a response.
    Asked,
    /// What is wrong with a call on its face.
    Flaw,
    /// A call, and its result, as the program that ran it reports them.
    Ran,
    /// A call, and its result, that only wraps other calls.
    Script,
    /// The call `span` left the process `id` running.
    Running,
    /// What a poll saw of the process `id`.
    Polled,
    /// The span's parent is `id`, and `number` is a hash of the name of its instrumentation.
    Within,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Piece<'a> {
    pub(crate) part: Part,
    pub(crate) trace: &'a str,
    pub(crate) span: &'a str,
    /// Tells apart the pieces of one span that have the same part.
    pub(crate) number: u64,
    /// The sender's id for the call or the response. It can be empty, and need not be unique.
    pub(crate) id: &'a str,
}

impl<'a> Piece<'a> {
    pub(crate) fn key(self) -> String {
        let Self { part, trace, span, number, id } = self;
        format!("{LOCAL_KEY}{}|{trace}|{span}|{number:x}|{id}", <&str>::from(part))
    }

    /// None for the key of a record that stands alone.
    pub(crate) fn of(key: &'a str) -> Option<Self> {
        let mut fields = key.strip_prefix(LOCAL_KEY)?.splitn(5, '|');
        Some(Self {
            part: fields.next()?.parse().ok()?,
            trace: fields.next()?,
            span: fields.next()?,
            number: u64::from_str_radix(fields.next()?, 16).ok()?,
            id: fields.next()?,
        })
    }
}
