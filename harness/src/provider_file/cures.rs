//! The switches in `providers/cures`, and turning them on.

use super::syntax::wrapper_property;
use super::{Driver, ProviderFile};
use crate::{Cure, Cured, RecordedCure, Trouble};
use serde::Deserialize;
use std::collections::BTreeMap;

/// After a `+`, this stands for every switch.
const ALL: &str = "cures";

type Values = BTreeMap<String, String>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    cure: Vec<Switch>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Switch {
    name: String,
    /// Parameters of the client's URL.
    #[serde(default)]
    url: Values,
    /// Bean properties of the connection factory.
    #[serde(default)]
    properties: Values,
    /// Bean properties of the factory that wraps it.
    #[serde(default)]
    wrapper: Values,
    /// As in `[broker.settings]`.
    #[serde(default)]
    broker: Values,
    /// What still goes wrong, in words and as the keys of symptoms.
    but: Option<String>,
    #[serde(default)]
    leaves: Vec<String>,
    cost: String,
    removes: Vec<Cured>,
}

impl Switch {
    fn recorded(&self, provider: &str) -> RecordedCure {
        let places = [
            (&self.url, "in the client's URL"),
            (&self.properties, "on the connection factory"),
            (&self.wrapper, "on the pool's connection factory"),
            (&self.broker, "in the broker"),
        ];
        let parts = places.iter().filter(|it| !it.0.is_empty()).map(|(values, place)| {
            let values = values.iter().map(|(name, value)| format!("{name}={value}"));
            format!("{} {place}", Vec::from_iter(values).join(", "))
        });
        let but = self.but.as_ref().map(|it| format!(", but {it}")).unwrap_or_default();
        let cure = Cure {
            name: self.name.clone(),
            advice: format!("set {}{but}", Vec::from_iter(parts).join(" and ")),
            cost: self.cost.clone(),
            provider: format!("{provider}+{}", self.name),
        };
        RecordedCure { cure, removes: self.removes.clone(), leaves: self.leaves.clone() }
    }

    fn turn_on(&self, file: &mut ProviderFile) {
        let Driver::Java(client) = &mut file.driver else { return };
        for (name, value) in &self.url {
            for url in client.recipe.get_mut("url").into_iter().chain(&mut client.written.url) {
                *url += &format!("{}{name}={value}", if url.contains('?') { '&' } else { '?' });
            }
        }
        for (name, value) in &self.properties {
            client.recipe.insert(format!("property.{name}"), value.clone());
        }
        for (name, value) in &self.wrapper {
            client.options.push(wrapper_property(name, value));
            client.written.options.push(wrapper_property(name, value));
        }
        // The launcher tells of the broker's settings itself.
        let of_client = self.url.iter().chain(&self.properties).chain(&self.wrapper);
        let departure = |(name, value)| format!("The client has {name}={value}.");
        file.setup.departures.extend(of_client.map(departure));
        if let Some(broker) = &mut client.broker {
            for (name, value) in &self.broker {
                broker.launcher.admit(name, value).expect("a built-in setting is admitted");
                broker.settings.insert(name.clone(), value.clone());
            }
        }
    }
}

/// Turns the wanted switches of the text on, and leaves the others for reports to suggest.
pub fn apply(
    text: &str,
    wanted: &[&str],
    variants: &[String],
    file: &mut ProviderFile,
) -> Result<(), Trouble> {
    let switches = toml::from_str::<File>(text).expect("a built-in file is valid").cure;
    let is_named = |switch: &Switch, name: &str| name == ALL || name == switch.name;
    if let Some(name) = wanted.iter().find(|name| !switches.iter().any(|it| is_named(it, name))) {
        let (provider, names) = (file.name(), Vec::from_iter(switches.iter().map(|it| &*it.name)));
        let mut choices = variants.to_vec();
        choices.extend(names.first().map(|_| format!("{ALL}, for all of {}", names.join(", "))));
        return Err(Trouble::BadInput(match choices.is_empty() {
            true => format!("no switch is known to cure a defect of {provider}"),
            false => format!(
                "{provider} has no switch {name:?}; after the + give {}",
                choices.join(", ")
            ),
        }));
    }
    file.setup.name.extend(wanted.iter().map(|name| format!("+{name}")));
    for switch in &switches {
        match wanted.iter().any(|name| is_named(switch, name)) {
            true => switch.turn_on(file),
            false => file.setup.cures.push(switch.recorded(&file.setup.name)),
        }
    }
    Ok(())
}
