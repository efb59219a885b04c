//! Which broker a provider file reaches, and whether other runs may be there too.

use super::{Driver, ProviderFile};
use crate::Trouble;
use crate::secrets::pattern;
use crate::turn::{Claim, Turn};
use std::collections::BTreeSet;

impl ProviderFile {
    /// Whether two runs of this provider at once would disturb each other, because it has a
    /// `[pool]`, a `crash` command or a preset client identifier, and no broker for each run.
    ///
    /// Runs on one machine then take turns. Those on different machines must be kept apart.
    pub fn needs_broker_to_itself(&self) -> bool {
        !self.exclusive_parts().is_empty()
    }

    /// Waits until no run that would clash with this one is at the broker.
    pub(super) fn take_turn(&self, progress: &dyn Fn(&str)) -> Result<Turn, Trouble> {
        let is_exclusive = self.needs_broker_to_itself();
        let keys = Some(self.addresses()).filter(|it| !it.is_empty());
        let claim = Claim { keys: keys.unwrap_or_else(|| self.exclusive_parts()), is_exclusive };
        let name = self.name();
        claim.take(&|| {
            progress(&format!("waiting for another run to finish with the broker of {name}"))
        })
    }

    fn is_managed(&self) -> bool {
        matches!(&self.driver, Driver::Java(client) if client.broker.is_some())
    }

    /// What only one run can have. It stands for a broker whose address the file does not show.
    fn exclusive_parts(&self) -> BTreeSet<String> {
        let client_id = match &self.driver {
            _ if self.is_managed() => return BTreeSet::new(),
            Driver::Java(client) => client.settings.get("client_id"),
            Driver::Command { .. } => None,
        };
        let pool = self.setup.pool.iter().flat_map(|it| it.queues.iter().min());
        let crash = self.setup.failure.commands.iter().map(|[crash, _]| crash);
        (pool.map(|queue| format!("pool {queue}")))
            .chain(crash.map(|it| format!("crash {:?} {:?}", it.program, it.arguments)))
            .chain(client_id.map(|id| format!("client {id}")))
            .collect()
    }

    /// Each `host:port` in the settings.
    fn addresses(&self) -> BTreeSet<String> {
        let settings = match &self.driver {
            _ if self.is_managed() => return BTreeSet::new(),
            Driver::Java(client) => &client.recipe,
            Driver::Command { settings, .. } => settings,
        };
        let address = pattern(r"([\w.-]+|\[[\w:]+\]):(\d{1,5})\b(@?)");
        let texts = settings.values().chain(&self.setup.failure.address);
        // What comes before an `@` is a user and a password.
        let found = texts.flat_map(|it| address.captures_iter(it)).filter(|it| it[3].is_empty());
        let key = |found: regex_lite::Captures| match &*found[1].to_lowercase() {
            "localhost" | "[::1]" => format!("127.0.0.1:{}", &found[2]),
            host => format!("{host}:{}", &found[2]),
        };
        found.map(key).collect()
    }
}
