//! Faults of queue browsers.

use super::*;
use Call::*;
use Fault::*;

impl Saboteur {
    pub(super) fn on_browsers(&mut self, broker: &mut Broker, call: &Call) -> Option<Reply> {
        Some(match (self.fault, call) {
            (BrowserIgnoresSelector, &CreateBrowser { browser, .. }) => {
                broker.perform(call).inspect(|_| broker[browser].filter = Filter::default())
            }
            (
                BrowsingConsumesFirst
                | BrowserOmitsLast
                | BrowserRunsBackwards
                | BrowserShowsDelayed,
                &Browse { browser },
            ) => {
                let Ok(Outcome::Browsed(mut shown)) = broker.perform(call) else { return None };
                let queue = Source::Queue(broker[browser].queue);
                match self.fault {
                    BrowsingConsumesFirst => discard(broker, *shown.first()?, [queue]),
                    BrowserOmitsLast => shown.truncate(shown.len().max(2) - 1),
                    BrowserRunsBackwards => shown.reverse(),
                    _ => {
                        let messages = broker.store.waiting(queue).map(|entry| &entry.message);
                        let delayed = messages.filter(|it| {
                            it.delivery_time() > broker.clock.now()
                                && broker[browser].filter.admits(it)
                        });
                        shown.extend(delayed.map(|message| message.id));
                    }
                }
                Ok(Outcome::Browsed(shown))
            }
            _ => return None,
        })
    }
}
