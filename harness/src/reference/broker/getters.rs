//! What objects say of themselves, and the calls that bring their own objects.

use super::*;
use ExceptionClass::*;

impl Broker {
    pub(super) fn get(&self, object: Object, attribute: Attribute) -> Reply {
        self.require_open(object)?;
        let named =
            |it: Option<Destination>| it.map_or(Value::Null, |it| Value::string(it.to_string()));
        let definition = |consumer: ConsumerId| {
            self.topics.subscriptions.get(&self[consumer].source).map(|it| &it.definition)
        };
        Ok(Outcome::Value(match (object, attribute) {
            (_, Attribute::MetaData) => return Ok(Outcome::MetaData(self.meta_data().into())),
            (_, Attribute::ExceptionListener | Attribute::CompletionListener) => {
                Value::Boolean(true)
            }
            (Object::Connection(name), _) => match self[name].identifier {
                Some(Identifier::Chosen(id)) => Value::string(id.to_string()),
                _ => Value::Null,
            },
            (Object::Session(name), Attribute::AutoStart) => Value::Boolean(self[name].auto_start),
            (Object::Session(name), _) => Value::Boolean(self[name].is_transacted()),
            (Object::Producer(name), _) => named(self[name].destination),
            (Object::Consumer(name), Attribute::MessageListener) => {
                Value::Boolean(self[name].has_listener)
            }
            (Object::Consumer(name), Attribute::NoLocal) => {
                Value::Boolean(definition(name).is_some_and(|it| it.no_local))
            }
            (Object::Consumer(name), _) => named(match self[name].source {
                Source::Queue(queue) => Some(queue),
                _ => definition(name).map(|it| it.destination),
            }),
            (Object::Browser(name), Attribute::Selector) => {
                self[name].filter.text().map_or(Value::Null, Value::string)
            }
            (Object::Browser(name), _) => named(Some(self[name].queue)),
        }))
    }

    fn meta_data(&self) -> MetaData {
        let version = self.version.to_string();
        let mut numbers = version.split('.').filter_map(|it| it.parse().ok());
        let mut jmsx_names = vec!["JMSXGroupID".to_owned(), "JMSXGroupSeq".to_owned()];
        jmsx_names.extend((self.version >= Version::V2_0).then(|| "JMSXDeliveryCount".to_owned()));
        MetaData {
            jms_major: numbers.next().unwrap_or_default(),
            jms_minor: numbers.next().unwrap_or_default(),
            jms_version: Some(version.clone()),
            provider: Some("reference".to_owned()),
            provider_version: Some("1.0".to_owned()),
            provider_major: 1,
            provider_minor: 0,
            jmsx_names,
        }
    }

    pub(super) fn pass_invalid(&self, session: SessionId, argument: InvalidArgument) -> Reply {
        self.require_open(session)?;
        match argument {
            _ if self.policy.forgives_mistakes => DONE,
            InvalidArgument::NullDestination => throw(InvalidDestinationException, "it is null"),
            InvalidArgument::NullMessage => throw(MessageFormatException, "it is null"),
            _ => throw(JMSException, "-1 is out of range"),
        }
    }
}
