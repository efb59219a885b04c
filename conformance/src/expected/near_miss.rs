//! Why the entry that is most like a failure does not excuse it.

use super::{ExpectedFailure, ExpectedFailures, with_its_handling};
use crate::cause::{Cause, core};
use crate::report::{Attribution, Finding, listed};
use jms_model::coverage::{lacking, particular};
use std::cmp::Reverse;

impl ExpectedFailures {
    /// In words, for one who has to decide whether a red run shows anything new.
    pub(crate) fn near_miss(&self, finding: &Finding) -> Option<String> {
        let failure = with_its_handling(finding);
        let unmet = |it: &ExpectedFailure| lacking(failure.trigger, it.trigger);
        // The features of an untraced one are whatever its trace had, and so resemble anything.
        let is_open = finding.attribution == Attribution::Open;
        let alike = self.iter().filter(|it| match is_open || self.has_regressed(finding) {
            true => it.cause().may_explain(&failure),
            false => is_like(&it.cause(), &failure),
        });
        let entry = alike.min_by_key(|it| {
            let shared = core(it.trigger & failure.trigger);
            (particular(unmet(it)).len(), Reverse(shared.len()), unmet(it).len())
        })?;
        let difference = match () {
            () if self.has_regressed(finding) => {
                "these calls passed when the list was recorded".to_owned()
            }
            () if !unmet(entry).is_empty() => format!("comes without {}", listed(unmet(entry))),
            () if failure.level > entry.level => format!("is a {}", failure.level),
            () if failure.harm > entry.harm => format!("its harm is worse than {}", entry.harm),
            () if is_open => "was not traced to it".to_owned(),
            () if entry.race && !failure.race => "replays, and so is no race".to_owned(),
            () => format!("needs {} as well", listed(finding.trigger - entry.trigger)),
        };
        Some(format!("it is like {} {:?}, but {difference}", entry.id(), entry.title))
    }
}

/// They show one fact, and the failure has all of what the entry's trigger is about, or most.
fn is_like(entry: &Cause, failure: &Cause) -> bool {
    let own = core(entry.trigger);
    entry.has_shown(failure) && lacking(failure.trigger, own).len() * 2 <= own.len()
}
