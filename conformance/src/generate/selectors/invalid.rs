//! Near misses of valid selectors.

use super::Author;
use jms_model::selector::{Selector, SelectorError, is_keyword, words};

/// What follows a whole selector, for a parser that stops as soon as it has one.
const JUNK: [&str; 9] =
    ["AN a = 1", "ADN a = 1", "ORR a", "a", "a = 1", "1", ")", ", a = 1", "AND"];

const STRAYS: [&str; 14] =
    ["(", ")", ",", "=", "*", "'", "#", "?", "AND", "OR", "BETWEEN", "LIKE", "IN", "ESCAPE"];

impl Author {
    /// Makes one slip after another, each in the valid text, until one is beyond dispute.
    pub(super) fn spoil(&mut self, valid: &str) -> String {
        let valid = words(valid);
        loop {
            let mut words = valid.clone();
            let at = self.rng.usize(..words.len());
            let word = words[at];
            match self.rng.u8(..9) {
                0 | 1 => words.push(self.pick(&JUNK)),
                2 => words.truncate(at),
                3 => drop(words.remove(at)),
                4 => words.insert(at, word),
                5 => words.insert(at, self.pick(&STRAYS)),
                6 => words[at] = self.pick(&STRAYS),
                7 => words.swap(at, at.saturating_sub(1)),
                _ if is_keyword(word) || word.ends_with('\'') => {
                    words[at] = &word[..word.len() - 1]
                }
                _ => words[at] = self.pick(&["1x", "0x", "1e", "1.5L"]),
            }
            let text = words.join(" ");
            if matches!(Selector::parse(&text), Err(SelectorError::Syntax(_))) {
                return text;
            }
        }
    }
}
