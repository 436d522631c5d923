//! An eval set is committed and shared, so it holds no secret, mail address or home folder.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::Reading;
use super::strings::pattern;
use crate::set::{MAIL_MARK, SECRET_MARK};

static MAIL: LazyLock<Regex> = LazyLock::new(|| pattern(r"\w[\w.%+-]*@(?:[\w-]+\.)+\p{Alphabetic}{2,}"));
/// The first group is what stands before the path: `src/home/page` is no home folder.
static HOME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(^|[^\w.~]|\\[nt])",
        r"(?:(?:/var|/mnt/[a-z]|/[a-z])?/(?:home|Users)/[\w.@-]*\w",
        r#"|(?i:[a-z]:[\\/]+Users[\\/]+)(?:[\w.-]+(?: [\w.-]+){1,2}([\\/])|[\w.-]*\w)"#,
        r"|/root(/))",
    ))
});
/// Claude Code names a project's folder after its path.
static FLATTENED_HOME: LazyLock<Regex> = LazyLock::new(|| pattern(r"/-(?:home|Users)-\w+"));
static SIGN_IN: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(https?://)[^/]*@"));

pub(crate) struct Redactor<'a> {
    reading: &'a dyn Reading,
    working_folder: Option<Regex>,
}

impl<'a> Redactor<'a> {
    /// Paths in the working folder become relative, so that they hold in any checkout.
    pub(crate) fn new(reading: &'a dyn Reading, working_folder: Option<&str>) -> Self {
        let folder = working_folder.map(|folder| folder.trim_end_matches(['/', '\\'])).filter(|rest| rest.len() > 2);
        let whole = |folder| Regex::new(&format!(r"(^|[^\w./~-]){}($|[^\w.-]|\.\B)", regex::escape(folder))).ok();
        Self { reading, working_folder: folder.and_then(whole) }
    }

    /// The text with only its paths in the working folder changed.
    fn relative(&self, text: &str) -> String {
        // Before a full stop, a lone dot would read as the folder above.
        let here =
            |found: &Captures| format!("{}{}{}", &found[1], if &found[2] == "." { "./" } else { "." }, &found[2]);
        // Two paths can share the one character between them, which a single pass gives to the first.
        let once = |folder: &Regex, text: &str| folder.replace_all(text, here).into_owned();
        self.working_folder.as_ref().map_or_else(|| text.to_owned(), |folder| once(folder, &once(folder, text)))
    }

    pub(crate) fn text(&self, text: &str) -> String {
        let text = self.relative(&self.reading.mask_secrets(text));
        let text = HOME.replace_all(&text, "${1}~${2}${3}");
        let text = FLATTENED_HOME.replace_all(&text, "/~");
        let mail = |found: &Captures| {
            let is_other = found[0].starts_with("git@") || ["@2x.", "@3x."].iter().any(|size| found[0].contains(size));
            if is_other { found[0].to_owned() } else { MAIL_MARK.to_owned() }
        };
        MAIL.replace_all(&text, mail).into_owned()
    }

    /// A command or an address that masking would change, or has changed, could no longer be used.
    pub(super) fn intact(&self, text: &str) -> Option<String> {
        let relative = self.relative(&SIGN_IN.replace(text, "$1"));
        (self.text(&relative) == relative && !relative.contains(SECRET_MARK)).then_some(relative)
    }

    /// A path from the working folder. None for one outside it.
    pub(super) fn inside(&self, path: &str) -> Option<String> {
        Some(self.intact(path)?.strip_prefix("./")?.to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cases::reading::Plain;

    #[test]
    fn people_are_masked_and_code_is_not() {
        let redactor = Redactor::new(&Plain, Some("/home/ann/shop"));
        for (text, masked) in [
            ("See /home/ann/shop/a.py in /home/ann/shop.", "See ./a.py in ./."),
            ("/home/ann/shop2/a /Users/bo.b/x /root/y", "~/shop2/a ~/x ~/y"),
            (r"C:\Users\Ann Lee\a and c:/users/bo", r"~\a and ~"),
            ("~/.claude/projects/-Users-ann-shop", "~/.claude/projects/~-shop"),
            ("+ann.lee+x@mail.example.com hunter2", "+[mail] [masked]"),
        ] {
            assert_eq!(redactor.text(text), masked);
        }
        let code = "src/home/page git@example.com:a/b.git react@18.2.0 logo@2x.png +@pytest.mark.slow";
        assert_eq!(redactor.text(code), code);
        assert_eq!(redactor.intact("https://ann:pw@example.com/a.git").unwrap(), "https://example.com/a.git");
        assert_eq!(redactor.intact("pytest /home/ann/other"), None);
        assert_eq!(redactor.intact("API_KEY=[masked] pytest"), None);
    }
}
