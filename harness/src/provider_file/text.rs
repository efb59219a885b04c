//! A value that may name environment variables.

use crate::secrets::{Secrets, names_a_password, passwords_in};
use serde::de::{Deserialize, Deserializer, Error};
use toml::Value;

/// A string, number or boolean. `${NAME}` stands for an environment variable, and `$${` for `${`.
#[derive(schemars::JsonSchema)]
#[schemars(extend("type" = ["string", "number", "boolean"]))]
pub struct Text(String);

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::String(text) => Ok(Self(text)),
            Value::Table(_) => Err(Error::custom("a key with dots in it needs quotes around it")),
            Value::Array(_) => Err(Error::custom("expected a string, number or boolean")),
            scalar => Ok(Self(scalar.to_string())),
        }
    }
}

type Environment<'a> = &'a dyn Fn(&str) -> Option<String>;

impl Text {
    /// The value of this key, and whether it has a password. `secrets` learns what to hide.
    pub fn resolve(
        &self,
        key: &str,
        variable: Environment,
        secrets: &mut Secrets,
    ) -> Result<(String, bool), String> {
        let mut passwords = Vec::new();
        let value = fill_in(&self.0, variable, &mut |name, value| {
            secrets.add_variable(name, value);
            passwords.extend(names_a_password(name).then(|| value.to_owned()));
        })?;
        // Before the filling in as well, since a variable may hold what would end a password.
        for place in passwords_in(&self.0) {
            let filled = fill_in(place, variable, &mut |_, _| {});
            passwords.push(filled.unwrap_or_else(|_| place.to_owned()));
        }
        passwords.extend(passwords_in(&value).map(str::to_owned));
        passwords.extend(names_a_password(key).then(|| value.clone()));
        secrets.extend(passwords.iter().map(String::as_str));
        Ok((value, !passwords.is_empty()))
    }

    /// For a key that takes no variables.
    pub fn literally(&self) -> &str {
        &self.0
    }

    /// The text with its references, unless it spells out a password or a part of one.
    pub fn as_written(&self, secrets: &Secrets) -> Option<String> {
        let spelt_out = |text| fill_in(text, &|_| Some(String::new()), &mut |_, _| {});
        let is_open = passwords_in(&self.0).all(|it| spelt_out(it).is_ok_and(|it| it.is_empty()))
            && !secrets.has_password(&spelt_out(&self.0).ok()?);
        is_open.then(|| self.0.clone())
    }
}

/// `used` hears of each variable and its value.
fn fill_in(
    text: &str,
    variable: Environment,
    used: &mut dyn FnMut(&str, &str),
) -> Result<String, String> {
    let (mut filled, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once("${") {
        if let Some(before) = before.strip_suffix('$') {
            filled.extend([before, "${"]);
            rest = after;
            continue;
        }
        let is_name = |name: &str| {
            !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        };
        let (name, after) = (after.split_once('}').filter(|(name, _)| is_name(name)))
            .ok_or("`${` must begin a variable such as ${JMS_USER}; write `$${` for `${` itself")?;
        let value = variable(name).ok_or(format!("set the environment variable {name}"))?;
        filled.extend([before, &value]);
        used(name, &value);
        rest = after;
    }
    Ok(filled + rest)
}

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;

    #[rstest]
    #[case("url", "tcp://${X}", "tcp://a&${b}", false)]
    #[case("url", "$$ $${X}", "$$ ${X}", false)]
    #[case("url", "tcp://h?password=${X}&y=1", "tcp://h?password=a&${b}&y=1", true)]
    #[case("url", "tcp://h/${MY_TOKEN}", "tcp://h/a&${b}", true)]
    #[case("java.naming.security.credentials", "${X}", "a&${b}", true)]
    fn variables_are_filled_in_once_and_passwords_noted(
        #[case] key: &str,
        #[case] text: &str,
        #[case] filled: &str,
        #[case] is_password: bool,
    ) {
        let mut secrets = Secrets::default();
        let resolved = Text(text.into()).resolve(key, &|_| Some("a&${b}".into()), &mut secrets);
        assert_eq!(resolved, Ok((filled.into(), is_password)));
        assert_eq!(secrets.has_password("a&${b}"), is_password);
    }

    #[rstest]
    #[case("tcp://${X}:1?y=$${z}", true)]
    #[case("amqp://${X}:${X}@h?password=${MY_TOKEN}", true)]
    #[case("tcp://h?password=abc${X}", false)]
    #[case("tcp://h/s3cret", false)]
    fn references_are_kept_and_passwords_are_not(#[case] text: &str, #[case] is_kept: bool) {
        let written = Text(text.into()).as_written(&Secrets::from_iter(["s3cret"]));
        assert_eq!(written.as_deref(), is_kept.then_some(text));
    }
}
