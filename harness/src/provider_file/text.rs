//! A value that may name environment variables.

use crate::secrets::{names_a_password, passwords_in};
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
    /// The value of this key, and the passwords in it.
    pub fn resolve(
        &self,
        key: &str,
        variable: Environment,
    ) -> Result<(String, Vec<String>), String> {
        let mut passwords = Vec::new();
        let value = fill_in(&self.0, variable, &mut passwords)?;
        // Before the filling in as well, since a variable may hold what would end a password.
        for place in passwords_in(&self.0) {
            let filled = fill_in(place, variable, &mut Vec::new());
            passwords.push(filled.unwrap_or_else(|_| place.to_owned()));
        }
        passwords.extend(passwords_in(&value).map(str::to_owned));
        passwords.extend(names_a_password(key).then(|| value.clone()));
        Ok((value, passwords))
    }
}

fn fill_in(
    text: &str,
    variable: Environment,
    passwords: &mut Vec<String>,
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
        passwords.extend(names_a_password(name).then_some(value));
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
        let (value, passwords) =
            Text(text.into()).resolve(key, &|_| Some("a&${b}".into())).unwrap();
        assert_eq!(value, filled);
        assert_eq!(passwords.contains(&"a&${b}".into()), is_password);
    }
}
