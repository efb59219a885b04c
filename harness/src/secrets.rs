//! Finds passwords in a provider file, and keeps them out of what other programs say.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use regex_lite::Regex;
use std::sync::LazyLock;

const MASK: &str = "***";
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

fn pattern(text: &str) -> Regex {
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

/// Passwords, in each spelling that a program is likely to print.
#[derive(Clone, Default)]
pub(crate) struct Secrets(Vec<String>);

impl Secrets {
    pub fn hide(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, secret| text.replace(secret, MASK))
    }
}

impl<'a> Extend<&'a str> for Secrets {
    fn extend<I: IntoIterator<Item = &'a str>>(&mut self, passwords: I) {
        let unquoted = |text: String| text[1..text.len() - 1].to_owned();
        for password in passwords {
            self.0.extend([
                password.to_owned(),
                percent_decode_str(password).decode_utf8_lossy().into_owned(),
                utf8_percent_encode(password, NON_ALPHANUMERIC).to_string(),
                utf8_percent_encode(password, FORM).to_string().replace(' ', "+"),
                unquoted(serde_json::json!(password).to_string()),
                unquoted(format!("{password:?}")),
            ]);
            // Standard error is read a line at a time.
            self.0.extend(password.lines().map(str::to_owned));
        }
        self.0.retain(|secret| !secret.trim().is_empty());
        // The longest first, so that none leaves a part of another behind.
        self.0.sort_by(|a, b| (b.len(), a).cmp(&(a.len(), b)));
        self.0.dedup();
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
}
