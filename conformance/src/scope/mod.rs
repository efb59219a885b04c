//! "Only what I use": the features that a run keeps to.

mod file;
mod needs;

pub(crate) use needs::needed_by;

use crate::BadFile;
use jms_model::coverage::Feature::{self, *};
use jms_model::coverage::{Features, UnknownFeature, implied};
use jms_specs::Area;
use needs::selector_syntax;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::fmt::{self, Display, Formatter};

/// The features that a run keeps to. The default leaves nothing out.
///
/// `uses` leaves out only what an application chooses to do, such as `xa` or `browser`. Whatever
/// can happen to one that makes those choices, such as a rollback or a backlog, stays in.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Scope {
    /// What the application is said to use, if that was said.
    #[schemars(with = "Option<Vec<Feature>>")]
    uses: Option<Features>,
    /// What it is said not to use.
    #[schemars(with = "Vec<Feature>")]
    without: Features,
    /// All that follows from both: no trace sets out to do any of these.
    #[schemars(with = "Vec<Feature>")]
    left_out: Features,
}

/// A scope that cannot be had.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BadScope {
    #[error("{used} is among the features in use, and cannot be tested without {without}")]
    Contradiction { used: Feature, without: Feature },
    #[error(transparent)]
    Unknown(#[from] UnknownFeature),
    #[error(transparent)]
    Trace(#[from] BadFile),
}

/// The headers that a selector can name.
fn selectable_headers() -> Features {
    let set_by_send = PriorityHeader | DeliveryModeHeader | TimestampHeader | MessageIdHeader;
    set_by_send | CorrelationId | TypeHeader
}

pub(crate) fn headers() -> Features {
    selectable_headers() | ReplyTo | ExpirationHeader | DeliveryTimeHeader
}

fn bodies() -> Features {
    NoBody | BytesBody | MapBody | StreamBody | ObjectBody
}

/// What an application can decide to do without.
fn choices() -> Features {
    let apis = Context | QueueApi | TopicApi | Xa | AdministeredId | Stranger;
    let modes = Transacted | ClientAck | DupsOk;
    let sources = Topic | Durable | Shared | NoLocal | TemporaryQueue | TemporaryTopic;
    let consuming = Browser | Listener | Selector | selector_syntax();
    let sending = AsyncSend | NonPersistent | Priority | TimeToLive | DeliveryDelay;
    let hints = DisableId | DisableTimestamp | ForeignMessage;
    let content = bodies() | headers() | Property | GroupProperty;
    apis | modes | sources | consuming | sending | hints | content | Cut | Crash
}

/// The choices that come with those that were named.
fn implied_by(named: Features) -> Features {
    let used = named | needed_by(named);
    let brings = |feature| match feature {
        // With no operator named, any may be meant.
        Selector if used.is_disjoint(selector_syntax()) => {
            Property | selector_syntax() | selectable_headers()
        }
        Selector => Property | Equals | StringLiteral,
        SetProperty | GetProperty | PropertyExists | PropertyNames => Property.into(),
        SetItem | GetItem | ItemExists | MapNames => MapBody.into(),
        WriteField | ReadField | ReadBytes | Reset if used.is_disjoint(BytesBody | StreamBody) => {
            BytesBody | StreamBody
        }
        Acknowledge | RecoverOfReceipts => ClientAck.into(),
        Commit | Rollback => Transacted.into(),
        Unsubscribe => Topic | Durable,
        TemporaryTopic => Topic.into(),
        Temporary if used.is_disjoint(TemporaryQueue | TemporaryTopic) => {
            TemporaryQueue | TemporaryTopic | Topic
        }
        Priority => PriorityHeader.into(),
        NonPersistent => DeliveryModeHeader.into(),
        TimeToLive => ExpirationHeader.into(),
        DeliveryDelay => DeliveryTimeHeader.into(),
        Crash | CutBeforeReply => Cut.into(),
        _ => Features::empty(),
    };
    used | used.iter().map(brings).collect::<Features>()
}

/// The features that an area is about, if it is about any in particular.
pub(crate) fn features_of(area: Area) -> Features {
    match area {
        Area::TX => Transacted.into(),
        Area::TOPIC => Topic.into(),
        Area::DUR => Durable.into(),
        Area::SHARED => Shared.into(),
        Area::PROP => Property.into(),
        Area::SEL => Selector.into(),
        Area::EXP => TimeToLive.into(),
        Area::DELAY => DeliveryDelay.into(),
        Area::TEMP => Temporary | TemporaryQueue | TemporaryTopic,
        Area::BROWSE => Browser.into(),
        Area::LISTEN => Listener.into(),
        Area::ASYNC => AsyncSend.into(),
        Area::FAULT => Cut | Crash,
        Area::CTX => Context.into(),
        Area::XA => Xa.into(),
        _ => Features::empty(),
    }
}

impl Scope {
    /// With no `uses`, everything is in scope but `without`.
    pub fn new(uses: Option<Features>, without: Features) -> Result<Self, BadScope> {
        for used in uses.unwrap_or_default() {
            if let Some(without) = ((needed_by(used.into()) | used) & without).iter().next() {
                return Err(BadScope::Contradiction { used, without });
            }
        }
        let unused = uses.map(|named| choices() - implied_by(named)).unwrap_or_default();
        let roots = unused | without;
        let falls = |&it: &Feature| !(needed_by(it.into()) | it).is_disjoint(roots);
        let fallen: Features = Features::all().iter().filter(falls).collect();
        // A feature that stands for either of two falls with both.
        Ok(Self { uses, without, left_out: fallen | (implied(fallen) - implied(!fallen)) })
    }

    pub fn uses(&self) -> Option<Features> {
        self.uses
    }

    pub fn without(&self) -> Features {
        self.without
    }

    /// No trace in scope has any of these.
    pub fn left_out(&self) -> Features {
        self.left_out
    }

    pub fn is_whole(&self) -> bool {
        self.left_out.is_empty()
    }

    /// Whether a trace or a trigger with these features is in scope.
    pub fn admits(&self, features: Features) -> bool {
        self.left_out.is_disjoint(features)
    }

    pub(crate) fn covers(&self, trace: &jms_model::Trace) -> bool {
        self.is_whole() || self.admits(trace.features())
    }

    /// Whether the area's rules can be put to the test at all.
    pub fn reaches(&self, area: Area) -> bool {
        let any_of = features_of(area);
        any_of.is_empty() || !any_of.is_subset(self.left_out)
    }

    /// The names of what is left out, but for what goes without saying: with `topic` out, so is
    /// `durable`.
    pub fn omissions(&self) -> Vec<String> {
        let is_root = |&it: &Feature| self.admits(needed_by(it.into()));
        let mut roots: Features = self.left_out.iter().filter(is_root).collect();
        let unasked = roots - self.without;
        let groups = [
            (bodies(), bodies().is_subset(unasked), "bodies other than text"),
            (headers(), headers().is_subset(unasked), "setting or selecting on headers"),
            (selector_syntax(), (unasked & selector_syntax()).len() > 3, "other selector syntax"),
        ];
        let mut summaries = Vec::new();
        for (members, _, summary) in groups.into_iter().filter(|it| it.1) {
            roots -= members & unasked;
            summaries.push(summary.to_owned());
        }
        roots.iter().map(|it| it.to_string()).chain(summaries).collect()
    }
}

/// As it was asked for, such as "using transacted, durable" or "without xa".
impl Display for Scope {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let names = |them: Features| them.iter().map(Feature::name).collect::<Vec<_>>().join(", ");
        let uses = self.uses.map(|uses| match uses - needed_by(uses) {
            telling if telling.is_empty() => "using plain queues".to_owned(),
            telling => {
                format!("using {}", names(telling | (uses & (choices() - selector_syntax()))))
            }
        });
        let without =
            (!self.without.is_empty()).then(|| format!("without {}", names(self.without)));
        match Vec::from_iter(uses.into_iter().chain(without)) {
            parts if parts.is_empty() => f.write_str("using everything"),
            parts => f.write_str(&parts.join(", ")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;

    fn using(features: impl Into<Features>) -> Scope {
        Scope::new(Some(features.into()), Features::empty()).unwrap()
    }

    #[rstest]
    #[case::what_can_happen(using(Transacted), Rollback | RollbackOfReceipts | Backlog | LargeBody, true)]
    #[case::another_choice(using(Transacted), Transacted | Browser, false)]
    #[case::what_it_needs(using(Durable), Topic | ClientId | SubscriptionReopened, true)]
    #[case::what_needs_another_choice(using(Durable), SubscriptionSharingChanged.into(), false)]
    #[case::any_operator(using(Selector), Like | Escape | Property, true)]
    #[case::the_named_operators(using(Greater), Selector | Greater | Equals, true)]
    #[case::another_operator(using(Greater), Selector | Like, false)]
    #[case::a_crash_cuts(using(Crash), Cut | FailureWithReceipts, true)]
    #[case::no_crash(using(Cut), Crash.into(), false)]
    #[case::either_way(using(Temporary), TemporaryQueue | TemporaryTopic | Topic, true)]
    #[case::one_way(using(TemporaryQueue), Temporary.into(), true)]
    #[case::the_other_way(using(TemporaryQueue), TemporaryTopic.into(), false)]
    #[case::neither_way(using(Transacted), Temporary.into(), false)]
    fn a_use_admits(#[case] scope: Scope, #[case] features: Features, #[case] does: bool) {
        assert_eq!(scope.admits(features), does);
    }

    #[test]
    fn every_feature_is_in_the_scope_that_names_it() {
        for feature in Features::all() {
            assert!(using(feature).admits(feature.into()), "{feature}");
        }
    }

    #[test]
    fn what_needs_a_feature_goes_with_it_and_is_not_listed() {
        let scope = Scope::new(None, Topic | Xa).unwrap();
        assert!(!scope.admits(Durable.into()) && scope.admits(Transacted.into()));
        assert_eq!(scope.omissions(), ["xa", "topic"]);
        assert_eq!(scope.to_string(), "without xa, topic");
    }

    #[test]
    fn a_use_cannot_be_left_out() {
        let error = Scope::new(Some(Durable.into()), Topic.into()).unwrap_err().to_string();
        assert_eq!(
            error,
            "durable is among the features in use, and cannot be tested without topic"
        );
    }
}
