//! `LIKE`, in at most as many steps as the pattern's length times the text's.

#[derive(Clone, Copy, PartialEq)]
enum Piece<T> {
    Exactly(T),
    One,
    Many,
}

pub struct Pattern(Vec<Piece<char>>);

impl Pattern {
    /// `None` unless every escape character is followed by a `_` or `%`, and is neither itself.
    pub fn new(pattern: &str, escape: Option<char>) -> Option<Self> {
        let is_wild = |character: &char| matches!(character, '_' | '%');
        if escape.as_ref().is_some_and(is_wild) {
            return None;
        }
        let mut characters = pattern.chars();
        let mut pieces = Vec::new();
        while let Some(character) = characters.next() {
            pieces.push(match character {
                '_' => Piece::One,
                '%' => Piece::Many,
                _ if Some(character) == escape => {
                    Piece::Exactly(characters.next().filter(is_wild)?)
                }
                _ => Piece::Exactly(character),
            });
        }
        Some(Self(pieces))
    }

    /// `None` if it depends on whether a surrogate pair is one character or two.
    pub fn matches(&self, text: &str) -> Option<bool> {
        let characters: Vec<_> = text.chars().collect();
        let matches = fits(&self.0, &characters);
        if characters.iter().all(|it| it.len_utf16() == 1) {
            return Some(matches);
        }
        let in_units = |piece: &Piece<char>| match *piece {
            Piece::Exactly(it) => {
                it.encode_utf16(&mut [0; 2]).iter().copied().map(Piece::Exactly).collect()
            }
            Piece::One => vec![Piece::One],
            Piece::Many => vec![Piece::Many],
        };
        let pattern: Vec<_> = self.0.iter().flat_map(in_units).collect();
        (fits(&pattern, &text.encode_utf16().collect::<Vec<_>>()) == matches).then_some(matches)
    }
}

/// Each stretch between two `%` takes the first place where it fits, which leaves most for the rest.
fn fits<T: Copy + PartialEq>(pattern: &[Piece<T>], text: &[T]) -> bool {
    let begins = |stretch: &[Piece<T>], text: &[T]| {
        let agrees = |(&piece, &it)| piece == Piece::One || piece == Piece::Exactly(it);
        stretch.len() <= text.len() && stretch.iter().zip(text).all(agrees)
    };
    let mut stretches = pattern.split(|piece| *piece == Piece::Many);
    let first = stretches.next().unwrap_or_default();
    let Some(last) = stretches.next_back() else {
        return first.len() == text.len() && begins(first, text);
    };
    if first.len() + last.len() > text.len() {
        return false;
    }
    let (head, tail) = text.split_at(text.len() - last.len());
    let find = |rest: &mut &[T], stretch: &[Piece<T>]| {
        let at = (0..=rest.len()).find(|&at| begins(stretch, &rest[at..]));
        at.map(|at| *rest = &rest[at + stretch.len()..]).is_some()
    };
    let mut rest = &head[first.len()..];
    begins(first, head) && begins(last, tail) && stretches.all(|stretch| find(&mut rest, stretch))
}
