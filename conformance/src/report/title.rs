//! Titles that name a defect's cause, and then what it does.

use super::phrases::phrase;
use super::{Attribution, Defect, Finding, Report};
use crate::scope::{headers, needed_by};
use jms_model::Harm;
use jms_model::coverage::Feature::{self, *};
use jms_model::coverage::{Features, particular};
use std::cmp::Reverse;

/// How many features a cause names, unless it takes more to tell two defects apart.
const NAMED: usize = 3;

/// How much a feature tells a reader, the most first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Weight {
    /// Nobody meets the defect who is spared this.
    Setting,
    Particular,
    Everyday,
    /// It comes with nearly any trace of its kind, or serves to observe.
    Incidental,
}

fn weight(feature: Feature, trigger: Features) -> Weight {
    let has = |others: Features| !trigger.is_disjoint(others);
    let is_incidental = match feature {
        Crash if has(OrderlyRestart.into()) => true,
        Crash | Cut | CutBeforeReply | SilentCut | OrderlyRestart | Load | Xa => {
            return Weight::Setting;
        }
        SeveralConnections | SeveralMessages | SeveralDestinations | SeveralUnsettled => true,
        XaStart | XaEnd | ObjectSetter | Equals | CallFromListener | HeldCallback => true,
        WriteField | ReadField | Reset | GetHeader | GetProperty | GetItem | GetPayload => true,
        ProducerSetting | IntValue | ReceivedMessage | Backlog => true,
        Redelivery => has(ListenerThrows.into()),
        ClientId => has(Durable.into()),
        Property => has(Selector | SetProperty | particular(trigger)),
        StringValue => has(particular(trigger)),
        SetProperty => has(IllegalPropertyType | EmptyPropertyName | NullProperty | GroupProperty),
        SetHeader => has(headers()),
        ClearProperties => has(Forwarded.into()),
        UnidentifiedProducer => has(DestinationMissing.into()),
        Commit => has(CommitOfSends | CommitOfReceipts),
        Rollback => has(RollbackOfSends | RollbackOfReceipts),
        CommitOfSends => has(XaOnePhase | XaCommit | SeveralSendsInTransaction),
        CommitOfReceipts => has(XaOnePhase | XaCommit),
        ConnectionClosed | SessionClosed | SessionEnded | ConsumerClosed => {
            has(Crash | Cut | ClosedWithReceipts | ClosedWithSends) || has(particular(trigger))
        }
        ClosedWithReceipts => has(particular(trigger)),
        Acknowledge => has(ClientAck.into()),
        // Whatever a listener gets counts as a receive.
        CallAfterFailure | ReceiveAfterFailure => has(FailureDuringListener.into()),
        _ => false,
    };
    match () {
        () if is_incidental => Weight::Incidental,
        () if feature.is_everyday() => Weight::Everyday,
        () => Weight::Particular,
    }
}

/// The features of a trigger, the most telling first.
struct Ranking {
    features: Vec<Feature>,
    /// How many of them are named.
    named: usize,
}

impl Ranking {
    fn new(trigger: Features) -> Self {
        let is_told = |&it: &Feature| weight(it, trigger) != Weight::Incidental;
        let implied = needed_by(trigger.iter().filter(is_told).collect());
        let rank = |it| if implied.contains(it) { Weight::Incidental } else { weight(it, trigger) };
        let mut features: Vec<_> = trigger.iter().collect();
        features.sort_by_key(|&it| (rank(it), needed_by(trigger).contains(it)));
        let up_to = |weight| features.iter().filter(|&&it| rank(it) <= weight).count();
        let named = match up_to(Weight::Everyday) {
            0 => (trigger - needed_by(trigger)).len(),
            telling => telling,
        };
        Self { named: named.min(NAMED), features }
    }

    fn words(&self) -> String {
        let sets_header = self.features.contains(&SetHeader);
        let say = |&it: &Feature| match sets_header && headers().contains(it) {
            true => format!("setting {}", phrase(it)),
            false => phrase(it).to_owned(),
        };
        let phrases: Vec<_> = self.features[..self.named].iter().map(say).collect();
        match phrases.as_slice() {
            [] => "the plainest use".to_owned(),
            [only] => only.clone(),
            [most @ .., last] => format!("{} and {last}", most.join(", ")),
        }
    }

    /// Names one more feature, of those that `others` do not all have. False if there is none.
    fn tell_from(&mut self, others: Features) -> bool {
        let rest = &mut self.features[self.named..];
        let Some(place) = rest.iter().position(|&it| !others.contains(it)) else { return false };
        rest[..=place].rotate_right(1);
        self.named += 1;
        true
    }
}

/// The trigger in words that can follow "with", such as "a queue browser and rolling back receives".
pub(crate) fn cause_in_words(trigger: Features) -> String {
    Ranking::new(trigger).words()
}

/// A title in the making.
struct Draft<'a> {
    defect: &'a Defect,
    lead: &'a Finding,
    ranking: Ranking,
}

impl Draft<'_> {
    /// Whether the trigger says nothing of a cause.
    fn is_bare(&self) -> bool {
        self.defect.attribution == Attribution::Open || self.defect.harm == Harm::Missing
    }
}

impl Finding {
    /// The title of a defect that it stands for, whose trigger is in these words.
    pub(crate) fn title_with(&self, cause: &str) -> String {
        let shape = &self.shape;
        match self.attribution {
            _ if self.harm == Harm::Missing => shape.clone(),
            Attribution::Open => format!("cause not traced: {shape}"),
            _ if self.passed_before.is_some() => {
                format!("a probe that used to pass, with {cause}: {shape}")
            }
            Attribution::Race => format!("now and then, with {cause}: {shape}"),
            _ => format!("{cause}: {shape}"),
        }
    }
}

/// The places of the titles that another has too, in groups.
fn namesakes(titles: &[String]) -> Vec<Vec<usize>> {
    let mut places: Vec<_> = (0..titles.len()).collect();
    places.sort_by_key(|&it| &titles[it]);
    let groups = places.chunk_by(|&one, &other| titles[one] == titles[other]);
    groups.filter(|it| it.len() > 1).map(<[usize]>::to_vec).collect()
}

fn distinct_titles(mut drafts: Vec<Draft>) -> Vec<String> {
    let mut titles: Vec<_>;
    loop {
        titles = drafts.iter().map(|it| it.lead.title_with(&it.ranking.words())).collect();
        let mut grew = false;
        for group in namesakes(&titles) {
            let shared =
                group.iter().fold(Features::all(), |all, &it| all & drafts[it].defect.trigger);
            for place in group {
                grew |= !drafts[place].is_bare() && drafts[place].ranking.tell_from(shared);
            }
        }
        if !grew {
            break;
        }
    }
    // What is left has one trigger and one symptom.
    let marks: [fn(&Defect) -> String; 2] = [|it| it.level.to_string(), |it| it.id.clone()];
    for mark in marks {
        for group in namesakes(&titles) {
            let of = |place: usize| mark(drafts[place].defect);
            if group.iter().any(|&it| of(it) != of(group[0])) {
                group.iter().for_each(|&it| titles[it] += &format!(" ({})", of(it)));
            }
        }
    }
    titles
}

impl Defect {
    /// When it strikes, in words that can follow "with". Nothing if it was not traced to a cause.
    pub fn cause_in_words(&self) -> Option<String> {
        (self.attribution != Attribution::Open).then(|| cause_in_words(self.trigger))
    }
}

impl Report {
    /// The findings of a defect, with the one that stands for it first.
    pub fn findings_of(&self, defect: &Defect) -> Vec<&Finding> {
        let is_its = |it: &&Finding| it.defect.as_ref() == Some(&defect.id);
        let mut findings: Vec<_> = self.findings.iter().filter(is_its).collect();
        findings.sort_by_key(|it| {
            let is_lead =
                (&it.trace, it.rule, it.harm) == (&defect.trace, defect.rule, defect.harm);
            (Reverse((is_lead, it.level, it.harm)), it.attribution, it.trigger.len(), it.steps)
        });
        findings
    }

    /// Gives every defect a title that no other has.
    pub(super) fn entitle(&mut self) {
        let draft = |(place, defect)| {
            let lead = *self.findings_of(defect).first()?;
            Some((place, Draft { defect, lead, ranking: Ranking::new(defect.trigger) }))
        };
        let (places, drafts): (Vec<usize>, _) =
            self.defects.iter().enumerate().filter_map(draft).unzip();
        for (place, title) in places.into_iter().zip(distinct_titles(drafts)) {
            self.defects[place].title = title;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rstest::rstest;

    #[rstest]
    #[case(Features::empty(), "the plainest use")]
    #[case(Context | ReceiveBody | WrongBodyType, "receiveBody of the wrong type")]
    #[case(
        Transacted | Rollback | Browser | RollbackOfReceipts,
        "a queue browser and rolling back receives"
    )]
    #[case(
        ClientAck | Crash | SeveralConnections | ConnectionClosed | FailureWithReceipts,
        "a broker crash, CLIENT_ACKNOWLEDGE and unacknowledged messages"
    )]
    #[case(Property | ShortValue | Selector | Equals, "a short and a selector")]
    #[case(SetHeader | DeliveryTimeHeader, "setting JMSDeliveryTime")]
    #[case(SeveralMessages | Backlog, "a backlog")]
    #[case(
        Listener | Cut | FailureWithReceipts | FailureDuringListener | CallAfterFailure | ReceiveAfterFailure,
        "a broken connection, unacknowledged messages and a listener that runs through the failure"
    )]
    fn a_cause_names_what_tells(#[case] trigger: Features, #[case] words: &str) {
        assert_eq!(cause_in_words(trigger), words);
    }
}
