//! The Java sources that ship inside the binary.

use super::Launcher;

/// Files that compile together, as names and texts.
pub struct Sources<'a> {
    /// What they are, for messages.
    pub title: &'static str,
    pub files: Vec<(&'a str, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Api {
    #[strum(to_string = "javax.jms 1.1")]
    Javax1,
    #[strum(to_string = "javax.jms 2.0")]
    Javax2,
    #[strum(to_string = "jakarta.jms")]
    Jakarta,
}

macro_rules! embedded {
    ($folder:literal: $($class:literal),*) => {
        vec![$((
            concat!($class, ".java"),
            include_str!(concat!("../../java/", $folder, $class, ".java")).to_owned(),
        )),*]
    };
}

/// The source of the class `Foreign`: a message that belongs to no provider.
pub const FOREIGN_MESSAGE: &str = include_str!("../../java/bridge/Foreign.java");

/// Likewise `Workload`, the threads of a load, and `Wrapper`, which puts one factory around another.
pub const WORKLOAD: &str = include_str!("../../java/bridge/Workload.java");
pub const WRAPPER: &str = include_str!("../../java/bridge/Wrapper.java");

/// Likewise `Requests`, which uses the API's requestors.
pub const REQUESTS: &str = include_str!("../../java/bridge/Requests.java");

pub fn probe() -> Sources<'static> {
    Sources { title: "the class probe", files: embedded!("": "Probe") }
}

pub fn bridge(api: Api) -> Sources<'static> {
    let mut files = embedded!("bridge/":
        "Branch", "Bridge", "Calls", "ConnectionCalls", "ConsumerCalls", "Content", "Deliveries",
        "Destinations", "Events", "Exceptions", "Factories", "Fields", "Foreign", "Guard", "Handle",
        "Holds", "Invocations", "Json", "Kind", "Lane", "Leftovers", "LegacyCalls", "Link",
        "MessageCalls", "Pool", "PresetId", "ProducerCalls", "Product", "Provider", "Reflection",
        "Sending", "SessionCalls", "Step", "Strangers", "ThreadCalls", "ThreadDump", "Trouble",
        "Type", "Unsupported", "Values", "XaCalls", "Loads", "Workload", "Wrapper", "Getters",
        "InvalidCalls", "Requests"
    );
    if api != Api::Javax1 {
        files.extend(embedded!("bridge/":
            "Completion", "ContextCalls", "ContextSend", "Contexts", "Jms2Calls", "Producers",
            "View"
        ));
    }
    if api != Api::Jakarta {
        for (_, text) in &mut files {
            *text = text.replace("jakarta.jms", "javax.jms");
        }
    }
    Sources { title: "the Java bridge", files }
}

/// The source of this class, if it is one of the factories that jmscheck supplies.
pub fn factory(class: &str) -> Option<Sources<'static>> {
    let wanted = format!("{}.java", class.strip_prefix("jmscheck.")?);
    let all = embedded!("factories/": "OpenMqFactory", "RabbitMqFactory");
    let file = all.into_iter().find(|(name, _)| *name == wanted)?;
    Some(Sources { title: "the connection factory", files: vec![file] })
}

pub fn launcher(launcher: Launcher) -> Sources<'static> {
    let files = match launcher {
        Launcher::Activemq => {
            embedded!("brokers/":
                "Launcher", "ActiveMqLauncher", "Beans", "ManyTopicsStore", "KahaDbIndex"
            )
        }
        Launcher::Artemis => embedded!("brokers/": "Launcher", "ArtemisLauncher"),
        Launcher::BrokerJ => {
            embedded!("brokers/": "Launcher", "BrokerJLauncher", "SerialLinkStore")
        }
        Launcher::Openmq => embedded!("brokers/": "Launcher", "OpenMqLauncher"),
        Launcher::Rabbitmq => embedded!("brokers/": "Launcher", "RabbitMqLauncher"),
    };
    Sources { title: "the broker's launcher", files }
}
