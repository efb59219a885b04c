//! What open objects say of themselves (section 6.1.6, and the Javadoc of each getter).

use super::*;

impl State {
    /// What the getter must give, if that is one value.
    fn attribute(&self, object: Object, attribute: Attribute) -> Option<Value> {
        let named =
            |it: Option<Destination>| it.map_or(Value::Null, |it| Value::string(it.to_string()));
        Some(match (object, attribute) {
            (Object::Connection(id), Attribute::ClientId) => {
                Value::string(self.client_id(id)?.to_string())
            }
            (_, Attribute::ExceptionListener | Attribute::CompletionListener) => {
                Value::Boolean(true)
            }
            (Object::Session(id), Attribute::AutoStart) => Value::Boolean(self[id].auto_start),
            (Object::Session(id), _) => Value::Boolean(self[id].mode == SessionMode::Transacted),
            (Object::Producer(id), _) => named(self[id].destination),
            (Object::Consumer(id), Attribute::MessageListener) => {
                Value::Boolean(self[id].listening)
            }
            (Object::Consumer(id), Attribute::NoLocal) => {
                Value::Boolean(self[self[id].store].definition.no_local)
            }
            (Object::Consumer(id), _) => named(Some(self[self[id].store].destination())),
            (Object::Browser(id), Attribute::Selector) if self[id].filter.is_none() => Value::Null,
            (Object::Browser(id), Attribute::Destination) => {
                named(Some(self[self[id].store].destination()))
            }
            _ => return None,
        })
    }
}

impl Turn<'_> {
    pub(super) fn get_attribute(&mut self, object: Object, attribute: Attribute) {
        let rule = match attribute {
            Attribute::MetaData => API_005,
            Attribute::ReplyTo | Attribute::CompletionListener => CTX_015,
            _ => API_004,
        };
        match (self.outcome, self.state.attribute(object, attribute)) {
            (Outcome::MetaData(data), _) => self.check_meta_data(data),
            (Outcome::Value(read), Some(right)) if *read == right => self.kept(rule),
            (Outcome::Value(_), Some(right)) => self.report(Deviation::new(
                rule,
                Symptom::WrongAttribute(attribute),
                Allowed::Value(right),
            )),
            _ => _ = self.must_return(rule),
        }
    }

    fn check_meta_data(&mut self, data: &MetaData) {
        let numbers = [data.jms_major, data.jms_minor].map(|it| it.to_string()).join(".");
        let is_named = |it: &Option<String>| it.as_ref().is_some_and(|it| !it.is_empty());
        if is_named(&data.provider)
            && is_named(&data.provider_version)
            && data.jms_version.as_ref().is_some_and(|it| it.starts_with(&numbers))
        {
            self.kept(API_005);
        } else {
            let symptom = Symptom::WrongAttribute(Attribute::MetaData);
            self.report(Deviation::new(API_005, symptom, Allowed::SoundMetaData));
        }
        let count = "JMSXDeliveryCount".to_owned();
        if data.jmsx_names.contains(&count) {
            self.kept(PROP_013);
        } else if self.context.applies(PROP_013) {
            let allowed = Allowed::PropertyNames(vec![count]);
            self.report(Deviation::new(PROP_013, Symptom::CountNotListed, allowed));
        }
    }
}
