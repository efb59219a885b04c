//! The legal ways in which brokers differ.

use jms_model::Assumptions;
use std::time::Duration;

/// How the reference provider uses the latitude that the specification leaves it.
///
/// Each conforms under the assumptions that it declares. All but `Plain` may earn warnings or
/// notes.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Personality {
    /// Keeps every MUST and SHOULD, and uses no contested latitude.
    #[default]
    Plain,
    /// The newest consumer prefetches everything, even while it is idle or stopped.
    Hoarding,
    /// Delivers late and unevenly, backs off before redelivering and frees client identifiers late.
    Slow,
    /// Acknowledges DUPS_OK messages in batches, and marks prefetched messages that nobody saw.
    LazyAcknowledgement,
    /// Dead-letters early, and lets non-persistent messages overtake or vanish.
    Lossy,
    /// A new subscription misses its first messages, or gets some that predate it.
    LazySubscriptions,
    /// Lets mistakes pass where it may, and takes the less usual side of contested readings.
    Lenient,
}

/// A broker's settings. The default is the plain broker. Times are in milliseconds.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Policy {
    /// How many messages a consumer reserves ahead of its receives (L-02).
    pub prefetch: usize,
    /// The newest consumer is served first, instead of the one that holds least (L-01).
    pub favours_newest_consumer: bool,
    /// A prefetched message that is handed back counts as delivered (L-26).
    pub marks_prefetched: bool,
    /// The longest that a message travels (L-04).
    pub latency: u64,
    /// `receiveNoWait` often overlooks a message that is ready (L-03).
    pub polls_unreliably: bool,
    /// The longest pause before a redelivery, during which others pass it (L-19, L-20).
    pub back_off: u64,
    /// How long a closed connection's identifier stays taken (L-37).
    pub identifier_linger: u64,
    /// How many messages a DUPS_OK session may leave unacknowledged (L-23).
    pub lazy_acknowledgements: usize,
    /// A message is dead-lettered once this many deliveries of it were undone (L-28).
    pub redelivery_limit: Option<u32>,
    /// Some non-persistent messages are dropped (L-32).
    pub sheds_non_persistent: bool,
    /// Non-persistent messages go first (L-17).
    pub expedites_non_persistent: bool,
    /// How far from its creation, either way, a subscription may take effect (L-10, L-11).
    pub subscription_blur: u64,
    /// A transacted message goes to the subscriptions of its send, not of its commit (L-12).
    pub routes_at_send: bool,
    /// A commit releases its messages producer by producer (L-16).
    pub commits_by_producer: bool,
    /// A non-durable subscriber's messages cannot be recovered (L-13).
    pub forgets_non_durable_receipts: bool,
    /// Mistakes that need not be refused pass in silence (L-43, L-45, L-53, L-54).
    pub forgives_mistakes: bool,
}

impl Personality {
    pub(super) fn policy(self) -> Policy {
        let plain = Policy::default();
        match self {
            Self::Plain => plain,
            Self::Hoarding => Policy { prefetch: 1000, favours_newest_consumer: true, ..plain },
            Self::Slow => Policy {
                latency: 3000,
                polls_unreliably: true,
                back_off: 2000,
                identifier_linger: 700,
                ..plain
            },
            Self::LazyAcknowledgement => {
                Policy { prefetch: 2, marks_prefetched: true, lazy_acknowledgements: 3, ..plain }
            }
            Self::Lossy => Policy {
                redelivery_limit: Some(2),
                sheds_non_persistent: true,
                expedites_non_persistent: true,
                ..plain
            },
            Self::LazySubscriptions => Policy { subscription_blur: 500, ..plain },
            Self::Lenient => Policy {
                routes_at_send: true,
                commits_by_producer: true,
                forgets_non_durable_receipts: true,
                forgives_mistakes: true,
                ..plain
            },
        }
    }
}

impl Policy {
    pub fn assumptions(&self) -> Assumptions {
        let mut assumed = Assumptions::default();
        assumed.delivery_deadline =
            assumed.delivery_deadline.max(Duration::from_millis(self.latency));
        assumed.redelivery_delay =
            assumed.redelivery_delay.max(Duration::from_millis(self.back_off));
        assumed.redelivery_limit = self.redelivery_limit.unwrap_or(assumed.redelivery_limit);
        assumed.prompt_subscriptions = self.subscription_blur == 0;
        assumed
    }
}
