//! Getters, and the calls that bring their own objects.

use super::script::{Invocation, Script};
use jms_model::vocabulary::*;

const STRANGER: &str = "\"jmscheck_stranger\", \"jmscheck_stranger\"";

impl Script<'_> {
    /// It gives what the trace records, so a destination or identifier goes by the trace's name.
    pub fn getter(&mut self, on: &str, object: Object, attribute: Attribute) -> Invocation {
        let creation = self.trace.steps.iter().find(|it| it.call.creates() == Some(object));
        let own = creation.and_then(|it| it.call.destinations().next());
        let named = |read: String| match own {
            Some(it) => format!("nameIfSame({read}, {}, \"{it}\")", self.variable(it)),
            None => read,
        };
        let expression = match attribute {
            Attribute::MetaData => {
                return Invocation::giving("ConnectionMetaData", format!("{on}.getMetaData()"));
            }
            Attribute::ClientId => format!("withoutUnique({on}.getClientID())"),
            Attribute::ExceptionListener => {
                let listener = self.declare("ExceptionListener", "listener", "exception -> {}");
                self.say(format!("{on}.setExceptionListener({listener});"));
                format!("{listener}.equals({on}.getExceptionListener())")
            }
            Attribute::Destination => named(match (object.kind(), self.api(object)) {
                (ObjectKind::Consumer, Api::Queue) => format!("((QueueReceiver) {on}).getQueue()"),
                (ObjectKind::Consumer, _) => format!("((TopicSubscriber) {on}).getTopic()"),
                (ObjectKind::Browser, _) | (_, Api::Queue) => format!("{on}.getQueue()"),
                (_, Api::Topic) => format!("{on}.getTopic()"),
                _ => format!("{on}.getDestination()"),
            }),
            Attribute::NoLocal => format!("((TopicSubscriber) {on}).getNoLocal()"),
            Attribute::MessageListener => format!("Objects.nonNull({on}.getMessageListener())"),
            Attribute::ReplyTo => {
                let to = own.map(|it| self.variable(it)).unwrap_or_default();
                let read = named(format!("{on}.setJMSReplyTo({to}).getJMSReplyTo()"));
                let then = vec![format!("{on}.setJMSReplyTo(null)")];
                return Invocation { then, ..Invocation::giving("Object", read) };
            }
            Attribute::CompletionListener => format!("keepsListener({on})"),
            _ => format!("{on}.{}()", <&str>::from(attribute)),
        };
        Invocation::giving("Object", expression)
    }

    pub fn pass_invalid(&mut self, session: SessionId, argument: InvalidArgument) -> Invocation {
        use InvalidArgument::*;
        let (on, is_context) = (self.variable(session), self.is_simplified(session));
        let method = match argument {
            SessionMode => {
                let factory = self.variable(self.state.connection_behind(session));
                return Invocation::of(format!("{factory}.createContext(-1).close()"));
            }
            NullDestination => return Invocation::of(format!("{on}.createConsumer(null).close()")),
            Priority => "setPriority(-1)".to_owned(),
            DeliveryMode => "setDeliveryMode(-1)".to_owned(),
            SendPriority => format!("send({on}.createMessage(), DeliveryMode.PERSISTENT, -1, 0)"),
            SendDeliveryMode => {
                format!("send({on}.createMessage(), -1, Message.DEFAULT_PRIORITY, 0)")
            }
            _ if is_context => format!("send({on}.createTemporaryQueue(), (Message) null)"),
            _ => "send(null)".to_owned(),
        };
        let producer = match is_context {
            true => format!("{on}.createProducer()"),
            false => self.declare(
                "MessageProducer",
                "producer",
                &format!("{on}.createProducer({on}.createTemporaryQueue())"),
            ),
        };
        Invocation::of(format!("{producer}.{method}"))
    }

    pub fn connect_only_as_stranger(&mut self, api: Api, with_mode: bool) -> Invocation {
        let (interface, method) = match api {
            Api::Classic => ("ConnectionFactory", "Connection"),
            Api::Simplified => ("ConnectionFactory", "Context"),
            Api::Queue => ("QueueConnectionFactory", "QueueConnection"),
            Api::Topic => ("TopicConnectionFactory", "TopicConnection"),
            Api::Xa => ("XAConnectionFactory", "XAConnection"),
        };
        let class = if api == Api::Xa { "xaFactoryClass" } else { "factoryClass" };
        let factory = self.declare(
            interface,
            "strangersFactory",
            &format!("({interface}) factory({class}, url)"),
        );
        let mode = if with_mode { ", JMSContext.AUTO_ACKNOWLEDGE" } else { "" };
        Invocation::of(format!("closers.add({factory}.create{method}({STRANGER}{mode})::close)"))
    }
}
