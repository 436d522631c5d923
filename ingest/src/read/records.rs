//! Finds the records in text that is not one record a line.

use serde::de::IgnoredAny;
use serde_json::value::RawValue;

/// The parts of a line on which a line break is missing, in order. Each is a whole object, but for at most one that
/// was cut short. None if the line is one record, or holds no whole one.
pub(super) fn glued(line: &str) -> Option<Vec<&str>> {
    let (mut parts, mut rest) = (Vec::new(), without_filler(line));
    while rest.starts_with('{') {
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
        match values.next()? {
            Ok(_) => {
                let (whole, after) = rest.split_at(values.byte_offset());
                parts.push(whole);
                rest = without_filler(after);
            }
            // A record that only ends early can end in an inner object, which is no record.
            Err(error) if error.is_eof() => break,
            Err(_) => {
                if let Some(start) = last_object(rest) {
                    parts.extend([&rest[..start], &rest[start..]]);
                    rest = "";
                }
                break;
            }
        }
    }
    if parts.first()?.len() == line.len() {
        return None;
    }
    parts.extend((!rest.is_empty()).then_some(rest));
    Some(parts)
}

/// Joined files keep their byte-order marks, and a crash can leave zeros in place of a line.
fn without_filler(text: &str) -> &str {
    text.trim_start_matches([' ', '\t', '\0', '\u{feff}'])
}

/// Where the whole object that ends the text begins. It is sought from the end, since a cut can fall inside a string.
fn last_object(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let is_escaped = |at: usize| bytes[..at].iter().rev().take_while(|byte| **byte == b'\\').count() % 2 == 1;
    let (mut depth, mut is_in_string) = (0_usize, false);
    for (at, byte) in bytes.iter().enumerate().rev() {
        match byte {
            b'"' if !is_escaped(at) => is_in_string = !is_in_string,
            b'}' if !is_in_string => depth += 1,
            b'{' if !is_in_string && depth > 1 => depth -= 1,
            b'{' if !is_in_string => return serde_json::from_str::<IgnoredAny>(&text[at..]).is_ok().then_some(at),
            _ => {}
        }
    }
    None
}

/// The items of a JSON array that starts with an object, each with the number of line breaks before it.
pub(super) fn of_array(text: &str) -> Option<Vec<(u64, &str)>> {
    if !text.trim_start().strip_prefix('[')?.trim_start().starts_with('{') {
        return None;
    }
    let items: Vec<&RawValue> = serde_json::from_str(text).ok()?;
    let (mut breaks, mut done) = (0, 0);
    let placed = items.into_iter().map(|item| {
        let start = item.get().as_ptr().addr() - text.as_ptr().addr();
        breaks += line_breaks(&text.as_bytes()[done..start]);
        done = start;
        (breaks, item.get())
    });
    Some(placed.collect())
}

/// LF, CR and CRLF each count once.
pub(super) fn line_breaks(bytes: &[u8]) -> u64 {
    let ends = memchr::memchr2_iter(b'\n', b'\r', bytes);
    ends.filter(|at| !bytes[*at..].starts_with(b"\r\n")).count() as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    const WHOLE: &str = r#"{"text":"a }{ \"b\\","inner":{"n":[{}]}}"#;

    #[test]
    fn whole_records_are_parted_from_each_other_and_from_a_half() {
        assert_eq!(glued(&format!("{WHOLE}{WHOLE} \u{feff}{WHOLE}")), Some(vec![WHOLE; 3]));
        assert_eq!(glued(&format!("\0\0{WHOLE}")), Some(vec![WHOLE]));
        for half in [r#"{"text":"cut he"#, r#"{"te"#, r#"{"inner":{"n":1}"#, r#"{"n":1,"#, r#"{"text":"\"#] {
            assert_eq!(glued(&format!("{half}{WHOLE}")), Some(vec![half, WHOLE]), "{half}");
            assert_eq!(glued(&format!("{WHOLE}{half}")), Some(vec![WHOLE, half]), "{half}");
        }
    }

    #[test]
    fn no_record_is_made_of_the_inside_of_another() {
        for end in 0..=WHOLE.len() {
            assert_eq!(glued(&WHOLE[..end]), None, "{}", &WHOLE[..end]);
        }
        assert_eq!(glued(r#"{"a":oops,"inner":{"n":1}}"#), None);
        assert_eq!(glued(&format!("12:00 INFO {WHOLE}")), None);
    }

    #[test]
    fn an_arrays_items_keep_their_lines() {
        assert_eq!(of_array("[\r\n {\"a\":\n1},\r {}, 7]"), Some(vec![(1, "{\"a\":\n1}"), (3, "{}"), (3, "7")]));
        assert_eq!([of_array("[1]"), of_array("[{},"), of_array("{}")], [None, None, None]);
    }
}
