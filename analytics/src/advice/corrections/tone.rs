//! What a person's pushback says of why the turn went badly, where it fits no pattern.

use std::sync::LazyLock;

use super::sentence::sentences;
use crate::advice::text::{Rule, plain};

const WISH: &str = r"\b(?:lets|please|pls|instead|rather|prefere?|should(?:nt)?|must|needs? to|needs|(?:i|we) (?:\w+ )?(?:want|wanted|need|meant?|expected)|(?:can|cant|could) (?:we|you)|i(?:d| would| dont) like|why not)\b|(?:\A|, )(?:use|keep|dont|do not|never|always|remove|revert|add|make|move|put)\b";
const DOUBT: &str = r"\A(?:(?:hmm|ok|yes|yeah|no)\W+)?but\b|\b(?:wrong|incorrect|are you sure|you (?:wrote|said|got stuck)|(?:not|isnt|doesnt|dont) (?:\w+ ){0,3}(?:correct|right|true|working|sense)|doesnt mean)\b";

/// Of several sentences, the one that comes last here decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::advice) enum Tone {
    Question,
    /// It tells the agent something that it did not know.
    Fact,
    /// It disputes what the agent said or did, and asks for nothing else.
    Doubt,
    Wish,
}

impl Tone {
    pub(super) fn of(text: &str) -> Option<Self> {
        static RULES: LazyLock<[Rule; 2]> = LazyLock::new(|| [WISH, DOUBT].map(Rule::new));
        let [wish, doubt] = &*RULES;
        let tone = |sentence: String| match plain(&sentence) {
            words if wish.is_in(&words) => Self::Wish,
            words if doubt.is_in(&words) => Self::Doubt,
            words if words.ends_with(['?', '？']) => Self::Question,
            _ => Self::Fact,
        };
        sentences(text).into_iter().map(tone).max()
    }

    pub(in crate::advice) fn cause(self) -> &'static str {
        match self {
            Self::Question => "unclear",
            Self::Doubt => "model_capability",
            Self::Fact | Self::Wish => "missing_constraint",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_wish_or_a_new_fact_shows_a_missing_constraint() {
        for (text, cause) in [
            ("No, that's wrong. Keep the old rounding.", "missing_constraint"),
            ("The prices are in cents.", "missing_constraint"),
            ("can we show the tax too?", "missing_constraint"),
            ("but then the total is counted twice, right?", "model_capability"),
            ("That is not correct. The cart was empty.", "model_capability"),
            ("where does the total come from?", "unclear"),
        ] {
            assert_eq!(Tone::of(text).map(Tone::cause), Some(cause), "{text}");
        }
    }
}
