//! Other ways to write the same selector.

use super::Author;
use jms_model::selector::{Selector, is_keyword, words};

const GAPS: [&str; 8] = ["", "", "  ", "\t", "\n", "\r", "\r\n", "\x0c"];

fn is_symbol(word: &str) -> bool {
    word.starts_with(['(', ')', ',', '=', '<', '>', '+', '-', '*', '/'])
}

impl Author {
    /// Each liberty is taken in few selectors, so that a fault in one does not hide all others.
    pub(super) fn respell(&mut self, plain: &Selector) -> String {
        let text = if self.one_in(6) { self.rebracket(plain) } else { plain.to_string() };
        let [case, gaps, numbers] = [5, 6, 3].map(|sides| self.one_in(sides));
        let (mut spelt, mut rest, mut previous) = (String::new(), &*text, "");
        for word in words(&text) {
            let gap = if gaps { self.pick(&GAPS) } else { " " };
            let may_touch =
                (is_symbol(previous) || is_symbol(word)) && (previous, word) != ("-", "-");
            if rest.starts_with(' ') {
                spelt += if gap.is_empty() && !may_touch { " " } else { gap };
            }
            if case && is_keyword(word) {
                let mixed = self.one_in(3);
                let lower =
                    |it: char| if mixed && self.rng.bool() { it } else { it.to_ascii_lowercase() };
                spelt.extend(word.chars().map(lower));
            } else if numbers && word.starts_with(|it: char| it.is_ascii_digit()) {
                spelt += &self.numeral(word);
            } else {
                spelt += word;
            }
            (rest, previous) = (&rest.trim_start()[word.len()..], word);
        }
        if gaps { format!("{}{spelt}{}", self.pick(&GAPS), self.pick(&GAPS)) } else { spelt }
    }

    /// Without a pair of brackets that precedence makes needless, or else with one pair more.
    fn rebracket(&mut self, plain: &Selector) -> String {
        let text = plain.to_string();
        let bare = text.find("NOT (").and_then(|at| {
            let (before, after) = text.split_at(at + "NOT ".len());
            let texts = after
                .match_indices(')')
                .map(|(end, _)| [before, &after[1..end], &after[end + 1..]].concat());
            texts.into_iter().find(|it| {
                Selector::parse(it)
                    .is_ok_and(|it| it.expression() == plain.expression() && !it.may_be_refused())
            })
        });
        bare.unwrap_or_else(|| format!("({text})"))
    }

    fn numeral(&mut self, word: &str) -> String {
        if let Ok(value) = word.parse::<i64>() {
            let is_long = i32::try_from(value).is_err() || self.one_in(4);
            let suffix = if is_long { self.pick(&["L", "l"]) } else { "" };
            return match self.rng.u8(..5) {
                0 => format!("0x{value:X}{suffix}"),
                1 => format!("0X{value:x}{suffix}"),
                2 | 3 => format!("0{value:o}{suffix}"),
                _ => format!("{value}L"),
            };
        }
        // The size of the least long is no long.
        let (Ok(value), true) = (word.parse::<f64>(), word.contains(['.', 'e'])) else {
            return word.replace('f', "F");
        };
        match (self.rng.u8(..6), word.strip_suffix(".0"), word.strip_prefix("0.")) {
            (0 | 1, Some(whole), _) => format!("{whole}."),
            (0 | 1, _, Some(fraction)) => format!(".{fraction}"),
            (2, ..) => format!("{word}{}", self.pick(&["d", "D"])),
            (3, ..) => format!("{value:e}").replace('e', "e+").replace("+-", "-"),
            _ => format!("{value:E}"),
        }
    }
}
