//! The points of coverage that a trace reaches, and how many of them a run has.

use super::transitions::{delivery_in, transitions};
use crate::cause::core;
use foldhash::HashMap;
use jms_model::Step;
use jms_model::coverage::{Feature, Features, Observer};
use jms_model::vocabulary::*;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Point {
    /// Features that meet on one message or object, in the catalogue's order.
    Pair([Feature; 2]),
    Triple([Feature; 3]),
    Transition(u64),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    Object(Object),
    Message(MessageId),
    Draft(DraftId),
}

/// The features that meet on each message and object. A set within another is left out.
fn meetings(steps: &[Step]) -> Vec<Features> {
    let (mut observer, mut met) = (Observer::default(), HashMap::<Place, Features>::default());
    // What each object was made from, and the messages that it has handled since its last call.
    let mut parents = HashMap::<Object, Object>::default();
    let mut handled = HashMap::<Object, Vec<MessageId>>::default();
    for step in steps {
        let (call, mut features) = (step.call.innermost(), observer.observe(step));
        if step.outcome.as_ref().is_some_and(|it| it.why_not_made().is_some()) {
            continue;
        }
        let delivery = delivery_in(call, step.outcome.as_ref());
        let object = delivery.map(|it| it.0).or(call.creates()).or(call.subject());
        let message = match call {
            Call::Send(sending) => Some(sending.message),
            _ => delivery.and_then(|it| it.1.message),
        };
        parents.extend(call.creates().zip(call.subject()));
        // A producer or consumer has many messages, whose contents do not meet each other.
        if let Some(message) = message {
            for owner in std::iter::successors(object, |it| parents.get(it).copied()).take(3) {
                features |= met.get(&Place::Object(owner)).copied().unwrap_or_default();
                handled.entry(owner).or_default().push(message);
            }
            *met.entry(Place::Message(message)).or_default() |= features;
        } else if let Call::Access { draft, .. } = *call {
            *met.entry(Place::Draft(draft)).or_default() |= features;
        } else if let Some(object) = object {
            *met.entry(Place::Object(object)).or_default() |= features;
            // A rollback, stop or close befalls them too.
            for message in handled.remove(&object).unwrap_or_default() {
                *met.entry(Place::Message(message)).or_default() |= features;
            }
        }
    }
    let mut sets = Vec::from_iter(met.into_values());
    sets.sort_by_key(|it| std::cmp::Reverse(it.len()));
    let mut kept = Vec::<Features>::new();
    for set in sets.into_iter().map(|it| it & *TELLING) {
        if !kept.iter().any(|it| set.is_subset(*it)) {
            kept.push(set);
        }
    }
    kept
}

static TELLING: std::sync::LazyLock<Features> = std::sync::LazyLock::new(|| core(Features::all()));

/// Each once.
pub fn points(steps: &[Step]) -> Vec<Point> {
    let (sets, mut points) = (meetings(steps), Vec::new());
    for (place, set) in sets.iter().enumerate() {
        let features = Vec::from_iter(*set);
        for (first, &a) in features.iter().enumerate() {
            for (second, &b) in features.iter().enumerate().skip(first + 1) {
                let earlier = sets[..place].iter().filter(|it| it.contains(a) && it.contains(b));
                let given = Features::from_iter(earlier.copied());
                points.extend(given.is_empty().then_some(Point::Pair([a, b])));
                let thirds = features[second + 1..].iter().filter(|&&c| !given.contains(c));
                points.extend(thirds.map(|&c| Point::Triple([a, b, c])));
            }
        }
    }
    points.extend(transitions(steps).into_iter().map(Point::Transition));
    points
}

/// How much a run covered of what generation can reach.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema,
)]
#[non_exhaustive]
pub struct Reach {
    /// Two features that meet on one message or object.
    pub pairs: Covered,
    pub triples: Covered,
    /// Transitions of the specification.
    pub transitions: Covered,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema,
)]
#[non_exhaustive]
pub struct Covered {
    pub reached: u64,
    /// A low estimate of how many there are, from those that only one or two traces reached.
    pub estimated: u64,
}

impl Covered {
    /// Rounded down.
    pub fn percent(self) -> u64 {
        100 * self.reached / self.estimated.max(1)
    }

    /// Chao's estimator, in the form that needs no point to have come twice.
    fn of(counts: impl Iterator<Item = u16>) -> Self {
        let (mut reached, mut once, mut twice) = (0, 0_u64, 0);
        for count in counts {
            reached += 1;
            once += u64::from(count == 1);
            twice += u64::from(count == 2);
        }
        Self { reached, estimated: reached + once * once.saturating_sub(1) / (2 * (twice + 1)) }
    }
}

/// How many traces have reached each point. A trace has thousands of triples, so those that begin
/// with one pair lie side by side.
#[derive(Clone, Debug, Default)]
pub struct Reached {
    /// By the third feature. The count of the pair itself has the place of its second.
    combinations: HashMap<[Feature; 2], Box<Row>>,
    transitions: HashMap<u64, u16>,
}

type Row = [u16; Features::variant_count() as usize];

impl Reached {
    pub fn times(&self, point: Point) -> u16 {
        match point {
            Point::Pair([a, b @ c]) | Point::Triple([a, b, c]) => {
                self.combinations.get(&[a, b]).map_or(0, |row| row[c as usize])
            }
            Point::Transition(it) => self.transitions.get(&it).copied().unwrap_or(0),
        }
    }

    pub fn add(&mut self, point: Point) -> u16 {
        let times = match point {
            Point::Pair([a, b @ c]) | Point::Triple([a, b, c]) => {
                let row = self.combinations.entry([a, b]).or_insert_with(|| Box::new([0; _]));
                &mut row[c as usize]
            }
            Point::Transition(it) => self.transitions.entry(it).or_default(),
        };
        *times = times.saturating_add(1);
        *times
    }

    fn counts(&self) -> impl Iterator<Item = (Point, u16)> {
        let combinations = self.combinations.iter().flat_map(|(&[a, b], row)| {
            let point =
                move |c| if c == b { Point::Pair([a, b]) } else { Point::Triple([a, b, c]) };
            let reached = Features::all().into_iter().zip(**row).filter(|it| it.1 > 0);
            reached.map(move |(c, times)| (point(c), times))
        });
        combinations.chain(self.transitions.iter().map(|(&it, &n)| (Point::Transition(it), n)))
    }

    pub fn points(&self) -> impl Iterator<Item = Point> {
        self.counts().map(|it| it.0)
    }

    pub fn reach(&self) -> Reach {
        let counts = Vec::from_iter(self.counts());
        let of = |is_one: fn(&Point) -> bool| {
            Covered::of(counts.iter().filter(|it| is_one(&it.0)).map(|it| it.1))
        };
        Reach {
            pairs: of(|it| matches!(it, Point::Pair(_))),
            triples: of(|it| matches!(it, Point::Triple(_))),
            transitions: of(|it| matches!(it, Point::Transition(_))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Feature::*;
    use std::collections::BTreeSet;

    #[test]
    fn features_meet_on_one_message_and_not_across_two() {
        let trace: jms_model::Trace = r#"steps = [
            { call = "connect", connection = "conn1" },
            { call = "create-session", connection = "conn1", session = "s1", mode = "client" },
            { call = "create-producer", session = "s1", producer = "p1", destination = "q1" },
            { call = "send", producer = "p1", message = "m1", priority = 7, time_to_live = 900 },
            { call = "send", producer = "p1", message = "m2", non_persistent = true },
            { call = "send", producer = "p1", message = "m3", foreign = true, outcome = { unsupported = "no" } },
        ]"#
        .parse()
        .unwrap();
        let points = points(&trace.steps);
        let mut reached = Reached::default();
        assert!(points.iter().all(|&it| reached.add(it) == 1));
        assert_eq!(BTreeSet::from_iter(reached.points()), BTreeSet::from_iter(points.clone()));
        assert!(points.contains(&Point::Triple([ClientAck, Priority, TimeToLive])));
        assert!(points.contains(&Point::Pair([ClientAck, NonPersistent])));
        assert!(!points.contains(&Point::Pair([NonPersistent, Priority])));
        assert!(!points.contains(&Point::Pair([ClientAck, ForeignMessage])));
    }

    #[test]
    fn the_estimate_grows_with_what_was_seen_only_once() {
        let covered = |counts: &[u16]| Covered::of(counts.iter().copied());
        assert_eq!(covered(&[5, 3, 9]), Covered { reached: 3, estimated: 3 });
        assert_eq!(covered(&[1, 1, 1, 1, 2, 7]), Covered { reached: 6, estimated: 9 });
    }
}
