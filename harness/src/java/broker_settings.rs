//! Which of a broker's own settings a provider file may make. Whether the broker has such a
//! setting is for its launcher to say, since that depends on the release.

use super::Launcher;
use crate::secrets::{names_a_password, pattern};
use regex_lite::Regex;
use std::sync::LazyLock;

/// A name with one of these words could make the broker listen or connect elsewhere, keep files
/// outside its temporary folder, or load code that does.
const RESERVED: &str = "acceptor acceptors bridges broadcast class cluster codec connector \
    connectors dir directory discovery federations host hostname interceptors jmx network plugin \
    plugins port uri uris url";

/// These brokers have many more ways to open a port, so only some families of names are open.
const BROKER_J: &str = "queue. virtualhost.";
const OPENMQ: &str = "imq.autocreate. imq.destination. imq.fix. imq.message. imq.persist.file. \
    imq.ping. imq.producer. imq.system. imq.transaction.";
const RABBITMQ: &str = "channel_max classic_queue. connection_max consumer_timeout \
    default_consumer_prefetch default_queue_type disk_free_limit. frame_max heartbeat \
    max_message_size queue_index_ quorum_queue. raft. vm_memory_";

static NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[A-Za-z][\w-]*(\.[\w-]+)*$"));
static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"[A-Z]+[a-z]*|[a-z]+"));
/// No address, path or markup can be spelt like this.
static VALUE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^([\w-]+|-?\d+\.\d+)$"));

impl Launcher {
    fn open_families(self) -> Option<&'static str> {
        match self {
            Self::Activemq | Self::Artemis => None,
            Self::BrokerJ => Some(BROKER_J),
            Self::Openmq => Some(OPENMQ),
            Self::Rabbitmq => Some(RABBITMQ),
        }
    }

    /// Fails with why the setting may not be made.
    pub fn admit(self, name: &str, value: &str) -> Result<(), String> {
        let is_reserved = |word: &str| RESERVED.split(' ').any(|it| it.eq_ignore_ascii_case(word));
        let is_among = |families: &&str| families.split(' ').any(|it| name.starts_with(it));
        if !NAME.is_match(name) {
            Err(format!("{name:?} is not the name of a setting"))
        } else if ["persistent", "persistence-enabled"].contains(&name) {
            Err(format!("in place of `{name}`, set `persistent` in [broker] itself"))
        } else if names_a_password(name) || WORD.find_iter(name).any(|it| is_reserved(it.as_str()))
        {
            Err(format!(
                "`{name}` cannot be set: a managed broker keeps to one port of 127.0.0.1 and to \
                 its temporary folder, and has no users"
            ))
        } else if let Some(families) = self.open_families().filter(|it| !is_among(it)) {
            Err(format!(
                "`{name}` is unknown or cannot be set; this broker's settings must begin with one of {}",
                families.replace(' ', ", ")
            ))
        } else if !VALUE.is_match(value) {
            Err(format!("the value of `{name}` must be true, false, a number or one word"))
        } else {
            Ok(())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Launcher::{self, *};
    use rstest::rstest;

    #[rstest]
    #[case(Activemq, "advisorySupport", "false")]
    #[case(Activemq, "policyEntry.persistJMSRedelivered", "true")]
    #[case(Artemis, "address-setting.redelivery-delay-multiplier", "1.5")]
    #[case(Artemis, "max-disk-usage", "-1")]
    #[case(BrokerJ, "queue.maximumDeliveryAttempts", "3")]
    #[case(Openmq, "imq.autocreate.destination.limitBehavior", "REMOVE_OLDEST")]
    #[case(Rabbitmq, "vm_memory_high_watermark.absolute", "2GB")]
    fn a_plain_setting_is_admitted(
        #[case] launcher: Launcher,
        #[case] name: &str,
        #[case] value: &str,
    ) {
        assert_eq!(launcher.admit(name, value), Ok(()));
    }

    #[rstest]
    #[case(Activemq, "useJmx", "true", "keeps to one port")]
    #[case(Activemq, "transportConnectorURIs", "x", "keeps to one port")]
    #[case(Activemq, "dataDirectory", "x", "temporary folder")]
    #[case(Activemq, "persistent", "false", "[broker] itself")]
    #[case(Artemis, "network-check-list", "x", "keeps to one port")]
    #[case(Artemis, "a><b", "1", "not the name")]
    #[case(Artemis, "name", "</name>", "one word")]
    #[case(Artemis, "name", "127.0.0.1", "one word")]
    #[case(BrokerJ, "qpid.broker_disabled_features", "x", "must begin with")]
    #[case(Openmq, "imq.hostname", "x", "keeps to one port")]
    #[case(Openmq, "imq.service.activelist", "admin", "must begin with")]
    #[case(Rabbitmq, "listeners.tcp.2", "1", "must begin with")]
    #[case(Rabbitmq, "heartbeat", "1\nlisteners.tcp.2 = 1", "one word")]
    fn what_could_reach_further_is_refused(
        #[case] launcher: Launcher,
        #[case] name: &str,
        #[case] value: &str,
        #[case] why: &str,
    ) {
        let problem = launcher.admit(name, value).unwrap_err();
        assert!(problem.contains(why), "{problem}");
    }
}
