//! A message as it was sent.

use super::*;
use crate::spec::verdict::HeaderValue;
use jms_specs::Rule;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Message {
    pub(crate) fate: Fate,
    /// How many messages were sent before it.
    pub(crate) sent_after: u32,
    pub(crate) producer: ProducerId,
    pub(crate) session: SessionId,
    /// Absent if the send named none, and so had to be refused.
    pub(crate) destination: Option<Destination>,
    pub(crate) persistent: bool,
    pub(crate) asynchronous: bool,
    /// The send may or may not have taken effect.
    pub(crate) in_doubt: bool,
    /// Absent for a plain message that takes every default.
    pub(crate) detail: Option<Arc<Detail>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fate {
    Uncommitted,
    /// It has entered its destination, after so many others entered theirs.
    Released(u32),
    /// Its transaction was rolled back, so this rule forbids its delivery.
    Discarded(Rule),
    /// Its send threw, or had to.
    Refused(Rule),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Detail {
    /// The producer's settings, with the send's own in their place.
    pub settings: Settings,
    /// The rule by which those are the ones that count.
    pub settings_rule: Rule,
    /// When the send was made.
    pub span: Span,
    /// What it holds. This or its body is absent if it is not known.
    pub content: Option<Content>,
    pub headers: Option<Headers>,
    /// Another provider or session made the object (MSG-014).
    pub foreign: bool,
}

/// The times between which something happens, by any clock that is within the tolerance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    pub from: u64,
    pub to: u64,
    pub tolerance: u64,
}

impl Span {
    pub fn earliest(self) -> u64 {
        self.from.saturating_sub(self.tolerance)
    }

    pub fn latest(self) -> u64 {
        self.to.saturating_add(self.tolerance)
    }

    pub fn after(self, wait: u64) -> Self {
        Self { from: self.from.saturating_add(wait), to: self.to.saturating_add(wait), ..self }
    }

    pub fn contains(self, time: i64) -> bool {
        u64::try_from(time).is_ok_and(|time| (self.earliest()..=self.latest()).contains(&time))
    }

    /// What a header that is set within this span may hold.
    pub fn allowed(self, or_zero: bool) -> HeaderValue {
        HeaderValue::Time { within: self.earliest()..=self.latest(), or_zero }
    }
}

/// The content with its body spelt out.
pub fn with_body(mut content: Content, id: MessageId) -> Content {
    content.body.get_or_insert_with(|| Body::Text(Value::string(id.to_string())));
    content
}

impl Message {
    pub(crate) fn settings(&self) -> Settings {
        let plain = Settings { non_persistent: !self.persistent, ..Settings::default() };
        self.detail.as_ref().map_or(plain, |detail| detail.settings)
    }

    pub(crate) fn headers(&self) -> Option<&Headers> {
        self.detail.as_ref()?.headers.as_ref()
    }

    pub(crate) fn detail_mut(&mut self) -> Option<&mut Detail> {
        self.detail.as_mut().map(Arc::make_mut)
    }

    pub(crate) fn is_grouped(&self) -> bool {
        let content = self.detail.as_ref().map(|detail| detail.content.as_ref());
        content.is_some_and(|it| it.is_none_or(|it| it.properties.contains_key("JMSXGroupID")))
    }

    /// Whether it has a header that a provider may refuse: a type that it may not know, or a
    /// correlation ID that poses as one of its own (L-52).
    pub(crate) fn has_refusable_header(&self) -> bool {
        let content = self.detail.as_ref().and_then(|detail| detail.content.as_ref());
        content.is_some_and(|it| {
            it.jms_type.is_some()
                || it.correlation_id.as_ref().is_some_and(|id| id.starts_with("ID:"))
        })
    }

    pub(crate) fn is_expedited(&self) -> bool {
        self.detail.as_ref().is_some_and(|it| it.settings.priority > 4)
    }

    /// Messages enter a destination as they are released, and those of one commit as they were sent.
    pub(crate) fn place_in_line(&self) -> Option<u32> {
        if let Fate::Released(place) = self.fate { Some(place) } else { None }
    }

    /// Whether it is no longer in transit once released. Nothing confirms that of a NON_PERSISTENT one.
    pub(crate) fn has_landed(&self, context: &Context) -> bool {
        context.assumptions.prompt_subscriptions && self.persistent && !self.in_doubt
    }

    /// Its delivery time, if it is delayed.
    pub(crate) fn delivery_time(&self) -> Option<Span> {
        let detail = self.detail.as_ref().filter(|it| it.settings.delivery_delay > 0)?;
        Some(detail.span.after(detail.settings.delivery_delay))
    }

    pub(crate) fn expiry(&self) -> Option<Span> {
        let detail = self.detail.as_ref().filter(|it| it.settings.time_to_live > 0)?;
        Some(detail.span.after(detail.settings.time_to_live))
    }

    pub(crate) fn has_expired(&self, time: u64) -> bool {
        !self.in_doubt && self.expiry().is_some_and(|expiry| expiry.latest() < time)
    }

    /// It was long gone before the consumer could have prefetched it.
    pub(crate) fn expired_long_before(&self, context: &Context, consumer: &Consumer) -> bool {
        let tolerance = millis(context.assumptions.expiry_tolerance);
        self.has_expired(consumer.created.saturating_sub(tolerance))
    }

    pub(crate) fn is_early(&self, time: u64) -> bool {
        self.delivery_time().is_some_and(|due| time < due.earliest())
    }

    /// Whether its delivery time has come, and it cannot expire while a consumer waits for it.
    pub(crate) fn is_ripe(&self, context: &Context, time: u64) -> bool {
        let Some(_) = self.detail else { return true };
        let waited = time.saturating_add(millis(context.assumptions.loss_deadline));
        self.delivery_time().is_none_or(|due| due.latest() <= time)
            && self.expiry().is_none_or(|expiry| waited < expiry.earliest())
    }
}

impl State {
    /// What the message holds, unless that is not known.
    pub(crate) fn content_of(&self, id: MessageId) -> Option<Content> {
        match &self[id].detail {
            Some(detail) => detail.content.clone(),
            None => Some(with_body(Content::default(), id)),
        }
    }
}
