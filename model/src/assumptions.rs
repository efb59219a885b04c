use crate::feature::Feature;
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// What the checker takes for granted where the specification sets no bound.
///
/// The defaults fit one healthy broker. A finding that rests on one of these names it.
#[serde_with::apply(Duration => #[schemars(with = "String")])]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Assumptions {
    /// A message that is owed and takes longer than this is suspected lost (L-04).
    #[serde(with = "humantime_serde")]
    pub delivery_deadline: Duration,
    /// A suspected loss is a finding after a further wait this long (L-04).
    #[serde(with = "humantime_serde")]
    pub loss_deadline: Duration,
    /// The longest pause before a redelivery. A shorter silence shows nothing (L-20).
    #[serde(with = "humantime_serde")]
    pub redelivery_delay: Duration,
    /// A message may be dead-lettered once this many deliveries of it were undone (L-28).
    pub redelivery_limit: u32,
    /// Delivery may pause while a session holds this many unacknowledged messages (L-05).
    pub unacknowledged_limit: usize,
    /// A subscription takes effect when its creation returns, and sees nothing older (L-10, L-11).
    pub prompt_subscriptions: bool,
    /// No resource limit or retention policy drops a message (L-33).
    pub keeps_messages: bool,
    /// No administrator overrides delivery mode, priority, time to live or delay (MSG-011).
    pub keeps_headers: bool,
    /// A selector or browser looks at least this many messages deep (L-06).
    pub selector_depth: usize,
    /// The clocks of client and broker differ by no more than this (L-40).
    #[serde(with = "humantime_serde")]
    pub clock_tolerance: Duration,
    /// A provider that delivers a message this long after it expired disregards expiry (L-39).
    #[serde(with = "humantime_serde")]
    pub expiry_tolerance: Duration,
    /// The client reconnects by itself, so a trace goes on with its objects after a failure (L-57).
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub reconnects: bool,
    /// A consumer is given no message until it asks for one, so an idle one hoards nothing (L-02).
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub no_prefetch: bool,
    /// The set-up forbids these features, so a refusal of one is a limit and no doubt (L-15).
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub forbidden: Vec<Feature>,
}

/// One of the [`Assumptions`] that a breach can rest on. It is displayed as its key in a file.
#[derive(Debug, Hash, enumset::EnumSetType, strum::Display)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Assumption {
    DeliveryDeadline,
    LossDeadline,
    KeepsMessages,
    SelectorDepth,
    RedeliveryLimit,
    UnacknowledgedLimit,
    PromptSubscriptions,
    KeepsHeaders,
    ClockTolerance,
    ExpiryTolerance,
    NoPrefetch,
}

impl Default for Assumptions {
    fn default() -> Self {
        Self {
            delivery_deadline: Duration::from_secs(5),
            loss_deadline: Duration::from_secs(15),
            redelivery_delay: Duration::from_secs(1),
            redelivery_limit: 5,
            unacknowledged_limit: 100,
            prompt_subscriptions: true,
            keeps_messages: true,
            keeps_headers: true,
            selector_depth: 100,
            clock_tolerance: Duration::from_millis(50),
            expiry_tolerance: Duration::from_secs(5),
            reconnects: false,
            no_prefetch: false,
            forbidden: Vec::new(),
        }
    }
}
