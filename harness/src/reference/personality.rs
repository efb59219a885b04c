//! The legal ways in which brokers differ.

use jms_model::Assumptions;
use jms_model::vocabulary::Headers;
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
    /// The newest consumer prefetches everything, even while it is idle or stopped. Priority is
    /// ignored, and browsers show what consumers hold.
    Hoarding,
    /// Delivers, calls back and expires late and unevenly, backs off before redelivering and frees
    /// client identifiers late.
    Slow,
    /// Acknowledges DUPS_OK messages in batches, and marks prefetched messages that nobody saw.
    /// A failure repeats the last AUTO message, and a crash spares non-persistent ones.
    LazyAcknowledgement,
    /// Dead-letters early, and lets non-persistent messages overtake or vanish. A request that a
    /// failure interrupts has no effect.
    Lossy,
    /// A new subscription misses its first messages, or gets some that predate it.
    LazySubscriptions,
    /// Lets mistakes pass where it may, and takes the less usual side of contested readings.
    Lenient,
    /// Refuses what it may, pins message groups, ignores hints and adds properties of its own.
    Officious,
    /// Reconnects unseen, and carries every transaction and receipt through the failure.
    Reattaching,
    /// Reconnects without a word, and gives up what its sessions held. Their next commit or
    /// acknowledge then throws, and so does a call whose reply was lost.
    Reconnecting,
    /// Likewise, but it tells the exception listener, prefetches, is slow, repeats the last AUTO
    /// message, and drops a request whose reply was lost.
    FailingOver,
}

/// What a client does when its connection fails (L-57).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Reconnection {
    #[default]
    None,
    KeepsWork,
    GivesUpWork,
}

/// How far priority decides the order of delivery (L-18).
#[derive(Clone, Copy, Debug, Default)]
pub(super) enum Priorities {
    #[default]
    Strict,
    TwoBands,
    Ignored,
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
    /// Mistakes that need not be refused pass in silence (L-43 to L-45, L-52 to L-54).
    pub forgives_mistakes: bool,
    pub priorities: Priorities,
    /// How long a message outlives its expiration (L-39).
    pub expiry_lag: u64,
    /// The messages of one JMSXGroupID go to one consumer (L-07).
    pub pins_groups: bool,
    /// A browser shows prefetched and unacknowledged messages (L-46).
    pub browses_held_messages: bool,
    /// A browser shows nothing while its connection is stopped (L-46).
    pub browses_only_when_started: bool,
    /// Identifiers and timestamps are set even when they are disabled (L-47).
    pub ignores_hints: bool,
    /// A received message has JMSX and vendor properties that nobody set (L-47).
    pub adds_properties: bool,
    /// A property or map entry that is null counts as absent (L-48).
    pub omits_null_entries: bool,
    /// A send whose delay is beyond its time to live is refused (L-41).
    pub refuses_hopeless_sends: bool,
    /// A listener may stop or close its own connection or session (L-09).
    pub lets_listeners_halt: bool,
    /// `recover` inside an AUTO listener leaves out the current message (L-30).
    pub settles_before_listeners: bool,
    /// A failure brings back the last message of each AUTO session (L-25).
    pub acknowledges_late: bool,
    /// A request whose reply is lost has no effect, and an asynchronous send throws once its
    /// connection is broken (L-34 to L-36).
    pub drops_interrupted_requests: bool,
    /// Non-persistent messages survive a crash (L-32).
    pub stores_non_persistent: bool,
    /// How many more times than once the ExceptionListener hears of a failure (L-37).
    pub repeated_notices: u8,
    /// `prepare` finishes a branch that did no work.
    pub votes_read_only: bool,
    pub reconnection: Reconnection,
    /// The ExceptionListener hears of a failure even though the client reconnects.
    pub announces_reconnects: bool,
}

impl Personality {
    pub(super) fn policy(self) -> Policy {
        let plain = Policy { lets_listeners_halt: true, ..Policy::default() };
        match self {
            Self::Plain => Policy::default(),
            Self::Hoarding => Policy {
                prefetch: 1000,
                favours_newest_consumer: true,
                priorities: Priorities::Ignored,
                browses_held_messages: true,
                ..plain
            },
            Self::Slow => Policy {
                latency: 3000,
                polls_unreliably: true,
                back_off: 2000,
                identifier_linger: 700,
                expiry_lag: 200,
                ..plain
            },
            Self::LazyAcknowledgement => Policy {
                prefetch: 2,
                marks_prefetched: true,
                lazy_acknowledgements: 3,
                acknowledges_late: true,
                stores_non_persistent: true,
                priorities: Priorities::TwoBands,
                ..plain
            },
            Self::Lossy => Policy {
                redelivery_limit: Some(2),
                sheds_non_persistent: true,
                expedites_non_persistent: true,
                drops_interrupted_requests: true,
                omits_null_entries: true,
                ..plain
            },
            Self::LazySubscriptions => Policy { subscription_blur: 500, ..plain },
            Self::Lenient => Policy {
                routes_at_send: true,
                commits_by_producer: true,
                forgets_non_durable_receipts: true,
                forgives_mistakes: true,
                settles_before_listeners: true,
                ..plain
            },
            Self::Officious => Policy {
                pins_groups: true,
                browses_only_when_started: true,
                ignores_hints: true,
                adds_properties: true,
                refuses_hopeless_sends: true,
                repeated_notices: 1,
                votes_read_only: true,
                ..Policy::default()
            },
            Self::Reattaching => Policy { reconnection: Reconnection::KeepsWork, ..plain },
            Self::Reconnecting => Policy { reconnection: Reconnection::GivesUpWork, ..plain },
            Self::FailingOver => Policy {
                reconnection: Reconnection::GivesUpWork,
                announces_reconnects: true,
                prefetch: 3,
                marks_prefetched: true,
                latency: 200,
                acknowledges_late: true,
                drops_interrupted_requests: true,
                ..plain
            },
        }
    }
}

impl Policy {
    /// A message of a higher rank overtakes.
    pub fn rank(&self, headers: &Headers) -> i32 {
        let band = match self.priorities {
            Priorities::Strict => headers.priority,
            Priorities::TwoBands => headers.priority / 5,
            Priorities::Ignored => 0,
        };
        2 * band + i32::from(self.expedites_non_persistent && headers.non_persistent)
    }

    pub fn assumptions(&self) -> Assumptions {
        let mut assumed = Assumptions::default();
        assumed.delivery_deadline =
            assumed.delivery_deadline.max(Duration::from_millis(self.latency));
        assumed.redelivery_delay =
            assumed.redelivery_delay.max(Duration::from_millis(self.back_off));
        assumed.redelivery_limit = self.redelivery_limit.unwrap_or(assumed.redelivery_limit);
        assumed.prompt_subscriptions = self.subscription_blur == 0;
        assumed.reconnects = self.reconnection != Reconnection::None;
        assumed
    }
}
