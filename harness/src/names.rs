use jms_model::vocabulary::{
    BranchId, ClientId, ConnectionId, Destination, MessageId, SubscriptionName,
};

/// The real names behind one trace's short ones. No two lanes share any, in this run or another.
#[derive(Clone, Debug)]
pub struct Names {
    prefix: String,
}

impl Names {
    /// `run` tells runs on one broker apart, and `lane` the traces of a run.
    pub fn new(run: u32, lane: u64) -> Self {
        Self { prefix: format!("jmscheck_{run:08x}_{lane}") }
    }

    pub fn destination(&self, destination: Destination) -> String {
        format!("{}_{destination}", self.prefix)
    }

    pub fn client_id(&self, client_id: ClientId) -> String {
        format!("{}_{client_id}", self.prefix)
    }

    /// The identifier that an administrator fixed for this connection.
    pub fn administered_id(&self, connection: ConnectionId) -> String {
        format!("{}_{connection}", self.prefix)
    }

    pub fn subscription(&self, name: SubscriptionName) -> String {
        let plain = format!("{}_{name}", self.prefix);
        if name == SubscriptionName::LONGEST {
            plain.chars().chain(".-_$éZ9".chars().cycle()).take(128).collect()
        } else {
            plain
        }
    }

    /// The global identifier of an XA branch.
    pub fn branch(&self, branch: BranchId) -> String {
        format!("{}_{branch}", self.prefix)
    }

    /// What a message carries so that a delivery can be traced to its send.
    pub fn tag(&self, message: MessageId) -> String {
        format!("{}_{message}", self.prefix)
    }

    /// How each of these tags begins, and no other lane's.
    pub(crate) fn tag_prefix(&self) -> String {
        format!("{}_m", self.prefix)
    }
}
