//! Which plan each generated trace follows.

use super::policy::Extra;
use crate::generate::{Guide, Plan};
use jms_model::coverage::{Feature, Features};
use jms_specs::Rules;

/// Of the plans that build up state, one in this many is prolonged, if steps take no time.
const PROLONG_EVERY: u64 = 3;

/// One plan in so many varies a trace that was kept.
const VARY_EVERY: u64 = 4;

/// How many plans are rehearsed for each trace of a provider that takes real time.
const REHEARSALS: u64 = 5;

/// How many plans are drawn in search of one whose themes are all in scope.
const TRIES: u64 = 4;

/// One plan in so many is given cuts, without and with a client that reconnects.
const CUT_EVERY: [u64; 2] = [40, 3];

pub struct Plans<'a> {
    pub seed: u64,
    /// The features that are out of scope.
    pub left_out: Features,
    pub reconnects: bool,
    pub guide: Guide<'a>,
}

impl Plans<'_> {
    /// A plan that keeps clear of the `known` triggers, and leans to the `wanted` rules.
    pub fn draw(
        &self,
        index: u64,
        extra: Extra,
        hurried: bool,
        known: &[Features],
        wanted: Rules,
    ) -> Plan {
        let gets_cuts = index % CUT_EVERY[usize::from(self.reconnects)] == 1
            && !self.left_out.contains(Feature::Cut);
        let draw = |index| {
            let plan = self.in_scope(index);
            let plan = match extra {
                Extra::Nothing if gets_cuts => plan.with_cuts(),
                Extra::Nothing if index % VARY_EVERY == 3 => self.guide.vary(plan),
                Extra::Nothing => plan,
                Extra::Backlog => plan.with_backlog(),
                Extra::Flood(flood) => plan.with_flood(flood),
                Extra::Crashes(crashes) => plan.with_crashes(crashes as usize),
            };
            plan.without(self.left_out)
        };
        // A chosen plan is slower than most, and every lane waits for a crash.
        if !self.guide.rehearses() || extra != Extra::Nothing {
            let plan = draw(index);
            let gains = extra == Extra::Nothing && plan.builds_up_state();
            return if gains && index.is_multiple_of(PROLONG_EVERY) {
                plan.prolonged()
            } else {
                plan
            };
        }
        let candidate = |number: u64| {
            let plan =
                Plan { hurried, ..draw(index.wrapping_mul(REHEARSALS).wrapping_add(number)) };
            // A short first witness saves most of a shrink.
            if number % 2 == 1 { plan.halved() } else { plan }
        };
        self.guide.choose((0..REHEARSALS).map(candidate).collect(), known, wanted)
    }

    fn in_scope(&self, index: u64) -> Plan {
        let mut plan = Plan::draw(self.seed, index);
        for attempt in 1..TRIES {
            if plan.strays_into(self.left_out) {
                plan = Plan::draw(self.seed ^ attempt.reverse_bits(), index);
            }
        }
        plan
    }
}
