//! The names of features. [`coverage`](crate::coverage) tells which a trace has.

mod catalogue;

pub use catalogue::Feature;
use enumset::EnumSet;
use std::str::FromStr;

pub type Features = EnumSet<Feature>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub enum FeatureKind {
    /// A method or an interface that is used.
    Call,
    /// What is passed to one.
    Argument,
    /// How a call stands to those before it.
    Situation,
}

struct Entry {
    pub kind: FeatureKind,
    pub everyday: bool,
    pub sentence: &'static str,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "{found:?} is not a feature; the nearest is {nearest}, and `jmscheck features` lists them all"
)]
pub struct UnknownFeature {
    found: String,
    nearest: &'static str,
}

impl Feature {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn kind(self) -> FeatureKind {
        self.entry().kind
    }

    pub fn sentence(self) -> &'static str {
        self.entry().sentence
    }

    /// Whether ordinary programs do it all the time, or it merely serves to observe. Any other
    /// feature is *particular*: two failures that both need it very probably have one cause.
    pub fn is_everyday(self) -> bool {
        self.entry().everyday
    }
}

/// Those that are not everyday.
pub fn particular(features: Features) -> Features {
    features.iter().filter(|it| !it.is_everyday()).collect()
}

/// Each feature that stands for either of two others, so that a trigger can ask for either.
const EITHERS: [(Feature, [Feature; 2]); 7] = {
    use Feature::*;
    [
        (SessionEnded, [SessionClosed, ConnectionClosed]),
        (SessionEndDuringListener, [SessionCloseDuringListener, ConnectionCloseDuringListener]),
        (ListenerEndsOwnSession, [ListenerClosesOwnSession, ListenerClosesOwnConnection]),
        (Temporary, [TemporaryQueue, TemporaryTopic]),
        (EndedDestination, [DeletedDestination, OrphanedDestination]),
        (ByteOrShortValue, [ByteValue, ShortValue]),
        (BeyondAscii, [NonAsciiText, SupplementaryCharacter]),
    ]
};

/// The features that stand for any of these, as `temporary` does for `temporary-queue`.
pub fn implied(features: Features) -> Features {
    let is_met = |it: &&(_, [Feature; 2])| it.1.iter().any(|&way| features.contains(way));
    EITHERS.iter().filter(is_met).map(|it| it.0).collect()
}

pub fn with_implied(features: Features) -> Features {
    features | implied(features)
}

/// The form in which a trigger is stated.
pub fn without_implied(features: Features) -> Features {
    features - implied(features)
}

/// What the trigger asks for beyond these features, whether or not they are stated as a trigger is.
pub fn lacking(features: Features, trigger: Features) -> Features {
    trigger - with_implied(features)
}

pub fn holds(features: Features, trigger: Features) -> bool {
    lacking(features, trigger).is_empty()
}

impl FromStr for Feature {
    type Err = UnknownFeature;

    fn from_str(name: &str) -> Result<Self, UnknownFeature> {
        let all = || Features::all().into_iter();
        all().find(|it| it.name().eq_ignore_ascii_case(name)).ok_or_else(|| UnknownFeature {
            found: name.to_owned(),
            nearest: jms_specs::nearest(name, all().map(Self::name)).unwrap_or_default(),
        })
    }
}
