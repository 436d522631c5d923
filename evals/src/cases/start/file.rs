//! Follows one file from its text in a commit through what a session saw of it and did to it.

use tracewheel_store::FileText;

use super::touches::Touch;
use crate::cases::strings::squeezed;
use crate::set::SECRET_MARK;

/// What stands for a secret in our texts, and in logs that were masked before we read them.
const MASKS: [&str; 2] = [SECRET_MARK, "REDACTED"];

/// How the text agrees with what the session saw.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Fit {
    Unseen,
    Confirmed,
    /// The session saw another text before the commit was made, which says little.
    Outdated,
    /// The session read another text whole, which has taken its place.
    Restored,
    Differs,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct File {
    /// None where there is no such file.
    pub(super) text: Option<String>,
    pub(super) fit: Fit,
}

/// The first that the turn itself saw of a file.
pub(super) struct Sight<'a> {
    pub(super) text: &'a FileText,
    /// Nothing that the turn did can have changed the file yet, so what it read holds none of the turn's work.
    pub(super) is_untouched: bool,
}

fn is_masked(text: &str) -> bool {
    MASKS.into_iter().any(|mask| text.contains(mask))
}

fn is_same(own: &str, shown: &str) -> bool {
    own.trim_end() == shown.trim_end() || is_masked(shown)
}

impl File {
    pub(super) fn new(text: Option<&str>) -> Self {
        Self { text: text.map(str::to_owned), fit: Fit::Unseen }
    }

    /// The file when a turn began. `old` touches came before the commit was made, and `new` ones after.
    pub(super) fn at_start(committed: Option<&str>, old: &[&Touch], new: &[&Touch], sight: Option<&Sight>) -> Self {
        let base = Self::new(committed);
        let mut file = match old.last() {
            None => base,
            Some(last) if base.shows(last.text.as_ref()) => Self { fit: Fit::Confirmed, ..base },
            Some(_) => base.with_left_out(old).unwrap_or(Self { fit: Fit::Outdated, ..base }),
        };
        if !new.is_empty() {
            file = Self { fit: Fit::Unseen, ..file }.after(new);
        }
        match sight {
            Some(Sight { text: read @ (FileText::Lines { .. } | FileText::Whole(_)), is_untouched }) => {
                file.read(read, *is_untouched)
            }
            Some(Sight { text: edit @ FileText::Replace { .. }, .. }) => {
                Self { fit: file.clone().step(Some(edit)).fit, ..file }
            }
            _ => file,
        }
    }

    /// The file with the earlier edits that the commit left out, if they all apply.
    fn with_left_out(&self, old: &[&Touch]) -> Option<Self> {
        let is_left_out = |touch: &Touch| match &touch.text {
            Some(edit @ FileText::Replace { .. }) => !self.shows(Some(edit)),
            Some(FileText::Write(_)) => self.text.is_none(),
            _ => false,
        };
        let mut tries = (0..old.len()).filter(|at| is_left_out(old[*at])).map(|at| self.clone().after(&old[at..]));
        tries.find(|file| matches!(file.fit, Fit::Confirmed | Fit::Unseen))
    }

    pub(super) fn after(self, touches: &[&Touch]) -> Self {
        touches.iter().fold(self, |file, touch| file.step(touch.text.as_ref()))
    }

    pub(super) fn step(self, touch: Option<&FileText>) -> Self {
        match touch {
            Some(read @ (FileText::Lines { .. } | FileText::Whole(_))) => self.read(read, true),
            Some(FileText::Write(text)) => Self::new(Some(text)),
            Some(FileText::Delete) => Self::new(None),
            Some(FileText::Replace { old, new, is_everywhere }) => match self.replaced(old, new, *is_everywhere) {
                Some(text) => Self { text: Some(text), fit: self.confirmed() },
                None => Self { fit: Fit::Differs, ..self },
            },
            None => Self { fit: Fit::Differs, ..self },
        }
    }

    fn read(self, read: &FileText, may_restore: bool) -> Self {
        match read {
            FileText::Whole(_) if self.fit == Fit::Differs && self.shows(Some(read)) => {
                Self { fit: Fit::Confirmed, ..self }
            }
            _ if self.shows(Some(read)) => Self { fit: self.confirmed(), ..self },
            FileText::Whole(text) if may_restore && !is_masked(text) => {
                Self { text: Some(self.with_own_breaks(text)), fit: Fit::Restored }
            }
            _ => Self { fit: Fit::Differs, ..self },
        }
    }

    /// A part that agrees does not undo a difference that was seen elsewhere.
    fn confirmed(&self) -> Fit {
        if matches!(self.fit, Fit::Restored | Fit::Differs) { self.fit } else { Fit::Confirmed }
    }

    /// Whether the text is as a read showed it, or as an edit left it.
    fn shows(&self, touch: Option<&FileText>) -> bool {
        let Some(own) = &self.text else { return touch == Some(&FileText::Delete) };
        match touch {
            Some(FileText::Lines { first, lines }) => {
                let own = own.lines().skip(first.saturating_sub(1)).chain(std::iter::repeat(""));
                own.zip(lines).all(|(own, shown)| is_same(own, shown))
            }
            Some(FileText::Whole(text)) => {
                let (own, text) = (own.trim_end(), text.trim_end());
                own.lines().count() == text.lines().count()
                    && own.lines().zip(text.lines()).all(|(own, shown)| is_same(own, shown))
            }
            Some(FileText::Replace { old, new, .. }) => {
                let own = squeezed(own);
                own.contains(&squeezed(new)) && (new.contains(old) || !own.contains(&squeezed(old)))
            }
            Some(FileText::Write(text)) => squeezed(own) == squeezed(text),
            Some(FileText::Delete) | None => false,
        }
    }

    /// None unless the old text is there, and leaves no doubt of its place.
    fn replaced(&self, old: &str, new: &str, is_everywhere: bool) -> Option<String> {
        let (text, old) = (self.text.as_ref()?, self.with_own_breaks(old));
        let places = text.matches(&old).count();
        (places == 1 || (places > 1 && is_everywhere)).then(|| text.replace(&old, &self.with_own_breaks(new)))
    }

    /// Agents show and write every line break as a line feed.
    fn with_own_breaks(&self, text: &str) -> String {
        let is_crlf = self.text.as_ref().is_some_and(|own| own.contains("\r\n")) && !text.contains('\r');
        if is_crlf { text.replace('\n', "\r\n") } else { text.to_owned() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn touch(text: FileText) -> Touch {
        Touch { step: 0, time: None, path: String::new(), text: Some(text) }
    }

    fn replace(old: &str, new: &str) -> Touch {
        touch(FileText::Replace { old: old.to_owned(), new: new.to_owned(), is_everywhere: false })
    }

    fn file(text: &str, fit: Fit) -> File {
        File { text: Some(text.to_owned()), fit }
    }

    #[test]
    fn an_edit_is_made_once_whether_or_not_the_commit_has_it() {
        let edit = replace("a\n", "a\nb\n");
        for committed in ["a\n", "a\nb\n"] {
            assert_eq!(File::at_start(Some(committed), &[&edit], &[], None), file("a\nb\n", Fit::Confirmed));
        }
        assert_eq!(File::at_start(Some("a\r\n"), &[], &[&edit], None), file("a\r\nb\r\n", Fit::Confirmed));
        assert_eq!(File::at_start(Some("a\na\n"), &[], &[&edit], None), file("a\na\n", Fit::Differs));
    }

    #[test]
    fn a_read_takes_the_files_place_only_if_it_is_whole_unmasked_and_before_the_work() {
        let start = |read: &str, is_untouched| {
            File::at_start(
                Some("a\nkey\n"),
                &[],
                &[],
                Some(&Sight { text: &FileText::Whole(read.into()), is_untouched }),
            )
        };
        assert_eq!(start("b\nkey\n", true), file("b\nkey\n", Fit::Restored));
        assert_eq!(start("b\nkey\n", false), file("a\nkey\n", Fit::Differs));
        assert_eq!(start("a\n[masked]\n", true), file("a\nkey\n", Fit::Confirmed));
        assert_eq!(start("b\n[masked]\n", true), file("a\nkey\n", Fit::Differs));
    }
}
