//! Finds passwords in a provider file, and keeps them and the values of its variables out of what
//! other programs say.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use regex_lite::Regex;
use std::cmp::Reverse;
use std::sync::LazyLock;

const MASK: &str = "***";
/// Anything shorter than this turns up everywhere by chance.
const SHORT: usize = 4;
/// A plain word or number that is shorter than this turns up inside others by chance.
const LONG: usize = 8;
/// What Java's `URLEncoder` escapes.
const FORM: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b' ').remove(b'-').remove(b'_').remove(b'.').remove(b'*');
/// How the name of a key, parameter or variable ends if its value is a password.
const NAME: &str = r"(?i:pass(?:wo?r?d|phrase|code)|\bpass|_pass|pwd?|secret|credentials?|token|(?:api|access|secret|sas)[._-]?key)";

static NAMED: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("{NAME}$")));
static PLACES: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    // As in `amqp://user:password@host`, and in `tcp://host?jms.password=x&other=y`.
    [pattern(r"//[^/:@?,]*:([^,?]*)@"), pattern(&format!(r#"{NAME}="?([^&;,)"]+)"#))]
});

static HOST: LazyLock<Regex> = LazyLock::new(|| pattern(r"//(?:[^,?]*@)?([\w.-]+)"));

pub(crate) fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

pub(crate) fn names_a_password(name: &str) -> bool {
    NAMED.is_match(name)
}

/// The passwords inside a URL or a list of parameters.
pub(crate) fn passwords_in(text: &str) -> impl Iterator<Item = &str> {
    let found = PLACES.iter().flat_map(move |place| place.captures_iter(text));
    found.filter_map(|it| Some(it.get(1)?.as_str()))
}

/// Passwords and the values of variables, in each spelling that a program is likely to print.
#[derive(Clone, Default)]
pub(crate) struct Secrets(Vec<Secret>);

#[derive(Clone)]
struct Secret {
    spelling: String,
    /// What is shown in its place.
    mask: String,
}

impl Secret {
    /// Whether `rest` begins with it, and not just with a longer word that does.
    fn begins(&self, before: &str, rest: &str) -> bool {
        let Some(after) = rest.strip_prefix(&self.spelling) else { return false };
        let is_all = |class: fn(char) -> bool| self.spelling.chars().all(class);
        let is_plain = is_all(char::is_alphabetic) || is_all(char::is_numeric);
        let follows_escape = before.bytes().nth_back(2) == Some(b'%');
        self.spelling.len() >= if is_plain { LONG } else { SHORT }
            || (follows_escape || !before.ends_with(char::is_alphanumeric))
                && !after.starts_with(char::is_alphanumeric)
    }
}

impl Secrets {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// For text that is only ever shown.
    pub fn hide(&self, text: &str) -> String {
        self.replace(text, |_| true)
    }

    /// For text that may be judged. Outside a sentence, a short secret is there by chance.
    pub fn hide_in_data(&self, text: &str) -> String {
        let is_sentence = text.contains(' ');
        self.replace(text, |it| is_sentence || it.spelling.len() >= SHORT)
    }

    /// For bytes, which may spell any short text by chance.
    pub fn hide_long(&self, text: &str) -> String {
        self.replace(text, |it| it.spelling.len() >= LONG)
    }

    /// Whether any of the above could change the text, or a part of it.
    pub fn occur_in(&self, text: &str) -> bool {
        self.0.iter().any(|it| text.contains(&it.spelling))
    }

    pub fn has_password(&self, text: &str) -> bool {
        self.replace(text, |it| it.mask == MASK) != text
    }

    /// In one pass, so that no mask is masked in turn.
    fn replace(&self, text: &str, wanted: impl Fn(&Secret) -> bool) -> String {
        let present =
            Vec::from_iter(self.0.iter().filter(|it| wanted(it) && text.contains(&it.spelling)));
        if present.is_empty() {
            return text.to_owned();
        }
        let (mut hidden, mut hidden_until) = (String::new(), 0);
        for (at, letter) in text.char_indices() {
            let (before, rest) = text.split_at(at);
            match present.iter().find(|it| it.begins(before, rest)) {
                // One that overlaps the last is hidden too.
                Some(secret) if at + secret.spelling.len() > hidden_until => {
                    hidden += &secret.mask;
                    hidden_until = at + secret.spelling.len();
                }
                _ if at >= hidden_until => hidden.push(letter),
                _ => {}
            }
        }
        hidden
    }

    /// Shows the variable's value as a reference to it, unless that could be anything's value.
    pub fn add_variable(&mut self, name: &str, value: &str) {
        if value.len() >= SHORT && value.parse::<bool>().is_err() {
            self.add(value, &format!("${{{name}}}"));
        }
        // A client that cannot connect names the host alone.
        for host in HOST.captures_iter(value).filter(|it| it[1].len() >= SHORT) {
            self.add(&host[1], &format!("<host of ${{{name}}}>"));
        }
    }

    fn add(&mut self, value: &str, mask: &str) {
        let unquoted = |text: String| text[1..text.len() - 1].to_owned();
        let spellings = [
            value.to_owned(),
            percent_decode_str(value).decode_utf8_lossy().into_owned(),
            utf8_percent_encode(value, NON_ALPHANUMERIC).to_string(),
            utf8_percent_encode(value, FORM).to_string().replace(' ', "+"),
            unquoted(serde_json::json!(value).to_string()),
            unquoted(format!("{value:?}")),
        ];
        // Standard error is read a line at a time.
        let spellings = spellings.into_iter().chain(value.lines().map(str::to_owned));
        let spellings = spellings.filter(|it| !it.trim().is_empty());
        self.0.extend(spellings.map(|spelling| Secret { spelling, mask: mask.to_owned() }));
        // The longest first, and a password before a variable that holds it.
        self.0.sort_by_key(|it| (Reverse(it.spelling.len()), it.spelling.clone(), it.mask != MASK));
        self.0.dedup_by(|a, b| a.spelling == b.spelling);
    }
}

impl<'a> Extend<&'a str> for Secrets {
    fn extend<I: IntoIterator<Item = &'a str>>(&mut self, passwords: I) {
        passwords.into_iter().for_each(|password| self.add(password, MASK));
    }
}

impl<'a> FromIterator<&'a str> for Secrets {
    fn from_iter<I: IntoIterator<Item = &'a str>>(passwords: I) -> Self {
        let mut secrets = Self::default();
        secrets.extend(passwords);
        secrets
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;

    #[rstest]
    #[case("amqp://ann:s3cret@host:5672/path", &["s3cret"])]
    #[case("amqp://ann:s3@cr/et@host", &["s3@cr/et"])]
    #[case("failover:(tcp://a:one@h:1,tcp://b:two@h:2)?jms.password=three", &["one", "two", "three"])]
    #[case("tcp://h:1?trustStorePassword=one;user=ann;SharedAccessKey=two=&x=y", &["one", "two="])]
    #[case("tcp://h:1?user=ann@example.org&passive=true", &[])]
    #[case("failover:(tcp://h:1,tcp://h:2)", &[])]
    fn passwords_are_found_in_urls(#[case] url: &str, #[case] passwords: &[&str]) {
        assert_eq!(Vec::from_iter(passwords_in(url)), passwords);
    }

    #[rstest]
    #[case("a-b \"é\"", "a-b \"é\"")]
    #[case("a-b \"é\"", r#"a-b \"é\""#)]
    #[case("a-b \"é\"", "a-b+%22%C3%A9%22")]
    #[case("p%40ss", "p@ss")]
    #[case("p@ss", "p%40ss")]
    fn each_spelling_is_hidden(#[case] password: &str, #[case] spelling: &str) {
        let secrets = Secrets::from_iter(["", "ss", password]);
        assert_eq!(secrets.hide(&format!("<{spelling}>")), "<***>");
    }

    #[rstest]
    #[case("text", "no text in this context", "no *** in this context")]
    #[case("admin", "u%3Aadmin%40h administers", "u%3A***%40h administers")]
    #[case("a", "a bad password: a", "*** bad password: ***")]
    #[case("s3cret", "xs3cretx", "x***x")]
    #[case("abab-abab", "abab-abab-abab", "******")]
    fn only_a_plain_word_must_stand_alone(
        #[case] password: &str,
        #[case] text: &str,
        #[case] hidden: &str,
    ) {
        assert_eq!(Secrets::from_iter([password]).hide(text), hidden);
    }

    #[rstest]
    #[case("acme-7", "no acme-7 here", "no ${X} here")]
    #[case("tcp://mq.example:1", "tcp://mq.example:1 (mq.example)", "${X} (<host of ${X}>)")]
    #[case("s3cret", "s3cret", "***")]
    #[case("1", "1 of 2", "1 of 2")]
    #[case("true", "it is true", "it is true")]
    fn a_variable_is_shown_by_its_name(
        #[case] value: &str,
        #[case] text: &str,
        #[case] shown: &str,
    ) {
        let mut secrets = Secrets::default();
        secrets.add_variable("X", value);
        secrets.extend(["s3cret", "X"]);
        assert_eq!(secrets.hide(text), shown);
    }
}
