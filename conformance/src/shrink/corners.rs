//! A removal can lead into a corner, as when a body is left empty. The failure came without that,
//! and might now have another cause.

use super::passes::single_calls;
use super::{Ending, IsEnough, Shrinker};
use crate::cause::corners;
use crate::evidence::Evidence;
use crate::run::Patience;
use jms_model::coverage::{Features, features, particular};

/// The corners that the failure has been led into.
pub fn corners_beyond(original: &Evidence, shrunk: &Evidence) -> Features {
    corners(shrunk.in_reach().trigger - features(&original.steps))
}

impl Shrinker<'_> {
    /// Most corners are left again, so they are avoided only once shrinking has ended in one. It
    /// then goes back to where it turned in.
    pub(super) fn minimise_clear_of_corners(
        &mut self,
        start: Evidence,
        is_enough: IsEnough,
    ) -> Ending {
        let mut path = vec![start.clone()];
        let mut ending = self.minimise(&mut path, is_enough);
        if ending != Ending::Minimal || corners_beyond(&start, &self.best).is_empty() {
            return ending;
        }
        let (cornered, outlived) = (self.best.clone(), self.outlived.len());
        while ending == Ending::Minimal {
            let corners = corners_beyond(&start, &self.best);
            if corners.is_empty() {
                break;
            }
            path.retain(|it| features(&it.steps).is_disjoint(corners));
            self.best = path.pop().unwrap_or_else(|| start.clone());
            self.outlived.extend(corners.iter().map(Features::only));
            let again = self.reproduce(Patience::Brief, self.calls(), self.tries);
            // Its timing can take a replay into the corner too.
            let is_clear = again.is_some_and(|it| it.times > 0) && !self.is_outlived(&self.best);
            ending = if is_clear { self.minimise(&mut path, is_enough) } else { Ending::Race };
        }
        self.outlived.truncate(outlived);
        match ending {
            Ending::Enough => ending,
            Ending::Minimal => self.remove_what_can_go(is_enough),
            Ending::Long | Ending::Unproven | Ending::Race | Ending::OutOfTime => {
                self.best = cornered;
                Ending::Minimal
            }
        }
    }

    /// A trace is minimal only if no call can go, even into a corner. One that keeps a particular
    /// feature on the way has kept its cause, though.
    fn remove_what_can_go(&mut self, is_enough: IsEnough) -> Ending {
        let clear = features(&self.best.steps);
        self.spent.retain(|_, clean| clean.is_some());
        if !self.improve(&[&[single_calls]]) {
            let has_tried_each = !self.is_out_of_time() && !self.has_given_up();
            return if has_tried_each { Ending::Minimal } else { Ending::Long };
        }
        let ending = self.minimise(&mut Vec::new(), is_enough);
        let cornered = features(&self.best.steps);
        if !particular(clear).is_disjoint(cornered) {
            self.needless |= corners(cornered - clear);
        }
        ending
    }
}
