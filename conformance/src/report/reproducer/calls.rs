//! The Java method behind each call, in each of the five APIs.

use super::java::{self, long, string};
use super::script::{Invocation, Script};
use crate::report::listed;
use jms_model::vocabulary::*;
use std::fmt::Display;

pub fn mode_constant(mode: SessionMode) -> &'static str {
    match mode {
        SessionMode::Auto => "Session.AUTO_ACKNOWLEDGE",
        SessionMode::Client => "Session.CLIENT_ACKNOWLEDGE",
        SessionMode::DupsOk => "Session.DUPS_OK_ACKNOWLEDGE",
        SessionMode::Transacted => "Session.SESSION_TRANSACTED",
    }
}

pub fn delivery_mode(non_persistent: bool) -> &'static str {
    if non_persistent { "DeliveryMode.NON_PERSISTENT" } else { "DeliveryMode.PERSISTENT" }
}

pub fn setter(setting: Setting) -> String {
    match setting {
        Setting::NonPersistent(it) => format!("setDeliveryMode({})", delivery_mode(it)),
        Setting::Priority(it) => format!("setPriority({it})"),
        Setting::TimeToLive(it) => format!("setTimeToLive({})", long(it)),
        Setting::DeliveryDelay(it) => format!("setDeliveryDelay({})", long(it)),
        Setting::DisableId(it) => format!("setDisableMessageID({it})"),
        Setting::DisableTimestamp(it) => format!("setDisableMessageTimestamp({it})"),
    }
}

pub fn body_class(class: BodyClass) -> &'static str {
    match class {
        BodyClass::String => "String.class",
        BodyClass::Bytes => "byte[].class",
        BodyClass::Map => "Map.class",
        BodyClass::Integer => "Integer.class",
        BodyClass::Serializable => "Serializable.class",
        BodyClass::Object => "Object.class",
    }
}

fn unique(name: impl Display) -> String {
    format!("unique + \"{name}\"")
}

fn subscription(name: SubscriptionName) -> String {
    match name {
        SubscriptionName::LONGEST => "longestName(unique)".to_owned(),
        _ => unique(name),
    }
}

impl Script<'_> {
    pub fn api(&self, object: impl Into<Object>) -> Api {
        self.state.api(self.state.root_of(object.into()))
    }

    pub fn is_simplified(&self, object: impl Into<Object>) -> bool {
        self.api(object) == Api::Simplified
    }

    /// What takes the calls on the object. For a connection of contexts, that is the oldest open one.
    fn target(&self, object: impl Into<Object>) -> String {
        let object = object.into();
        let Object::Connection(id) = object else { return self.variable(object) };
        let contexts = self.contexts.get(&id).map_or(&[][..], |it| it);
        let oldest = contexts.iter().find(|&&it| !self.state.is_closed(it)).or(contexts.first());
        oldest.map_or_else(|| self.variable(id), |it| self.variable(it))
    }

    /// The session, or a spare one if its refusal would not be that of the call under test.
    pub fn maker(&self, session: SessionId) -> String {
        let connection = self.state.connection_behind(session);
        let closing = |call: &Call| matches!(call, Call::Close { .. });
        // The fault may be that the provider has closed it.
        let outcome = &self.trace.steps[self.number - 1].outcome;
        let seems_closed = matches!(outcome, Some(Outcome::Threw(it)) if it.class == ExceptionClass::IllegalStateException);
        let unfit = !self.state.is_open(session)
            || (self.is_last && seems_closed)
            || self.state.broken().any(|it| it == connection)
            || self.state.pending().any(closing);
        if unfit { "spareSession()".to_owned() } else { self.variable(session) }
    }

    pub fn destination(&mut self, session: SessionId, destination: Destination) -> String {
        if !self.knows(destination) {
            let (kind, misfit) =
                if destination.is_queue() { ("Queue", Api::Topic) } else { ("Topic", Api::Queue) };
            let maker = match self.api(session) == misfit {
                true => "spareSession()".to_owned(),
                false => self.maker(session),
            };
            self.declare(
                kind,
                destination,
                &format!("{maker}.create{kind}({})", unique(destination)),
            );
        }
        self.variable(destination)
    }

    pub fn callbacks(&mut self, session: SessionId) -> String {
        let name = format!("{}Callbacks", self.variable(session));
        if !self.knows(&name) {
            self.declare("Callbacks", &name, "new Callbacks()");
        }
        name
    }

    /// The class that a body is asked for in. The compiler would cast the result to it, and so
    /// throw where the fault is a body of another class.
    pub fn wanted(&self, class: BodyClass) -> String {
        let gives_body =
            matches!(self.trace.steps[self.number - 1].outcome, Some(Outcome::Body(_)));
        let cast = if self.is_last && gives_body && class != BodyClass::Object {
            "(Class<?>) "
        } else {
            ""
        };
        format!("{cast}{}", body_class(class))
    }

    /// The selector, with the headers of this run in place of `${m1.id}` and `${m1.timestamp}`.
    pub fn selector(&self, selector: Option<&str>) -> String {
        let Some(selector) = selector else { return "null".to_owned() };
        let mut pieces = selector.split("${m");
        let mut parts = vec![string(pieces.next().unwrap_or_default())];
        for piece in pieces {
            let (reference, rest) = piece.split_once('}').unwrap_or_default();
            let (number, header) = reference.split_once('.').unwrap_or_default();
            let id = MessageId(number.parse().unwrap_or_default());
            parts.push(match header {
                "id" => format!("{id}MessageID.replace(\"'\", \"''\")"),
                _ => format!("{id}Timestamp"),
            });
            parts.extend((!rest.is_empty()).then(|| string(rest)));
        }
        parts.join(" + ")
    }

    /// Writes what the call needs beforehand. A step that is no JMS call is written whole.
    #[warn(clippy::wildcard_enum_match_arm)]
    pub fn invocation(&mut self, call: &Call) -> Option<Invocation> {
        let on = call.subject().map(|it| self.target(it)).unwrap_or_default();
        let plain = |method: &str| Invocation::of(format!("{on}.{method}"));
        let giving = |result, method: &str| Invocation::giving(result, format!("{on}.{method}"));
        Some(match *call {
            Call::Connect { connection, administered, api, fragile } => {
                return self.connect(connection, administered, api, fragile);
            }
            Call::ConnectAsStranger {} => Invocation::of("connectAsStranger()".to_owned()),
            Call::ConnectOnlyAsStranger { api, with_mode } => {
                self.connect_only_as_stranger(api, with_mode)
            }
            Call::Get { object, attribute } => self.getter(&on, object, attribute),
            Call::PassInvalid { session, argument } => self.pass_invalid(session, argument),
            Call::Request { connection } => {
                let kind = if self.api(connection) == Api::Queue { "Queue" } else { "Topic" };
                Invocation::giving("Object", format!("Requests.on{kind}({on})"))
            }
            Call::CreateStamp { draft, .. } => {
                Invocation::creating("JMSProducer", draft, format!("{on}.createProducer()"))
            }
            Call::SetClientId { client_id, .. } => {
                plain(&format!("setClientID({})", unique(client_id)))
            }
            Call::Close { object: Object::Connection(id) } if self.is_simplified(id) => {
                let contexts = self.contexts.get(&id).into_iter().flatten();
                Invocation::of(format!(
                    "closeAll({})",
                    listed(contexts.map(|it| self.variable(it)))
                ))
            }
            Call::Start { .. }
            | Call::Stop { .. }
            | Call::Close { .. }
            | Call::Recover { .. }
            | Call::Commit { .. }
            | Call::Rollback { .. } => plain(&format!("{}()", call.name())),
            Call::CreateSession { session, mode: Some(mode), mode_only: true, .. } => {
                let code = format!("{on}.createSession({})", mode_constant(mode));
                Invocation::creating("Session", session, code)
            }
            Call::CreateSession { connection, session, mode, ignored_mode, .. } => {
                let (java_type, method) = self.session_method(connection, mode, ignored_mode);
                Invocation::creating(java_type, session, format!("{on}.{method}"))
            }
            Call::GetMode { session } => match self.api(session) {
                Api::Simplified => giving("Integer", "getSessionMode()"),
                Api::Xa => giving("Boolean", "getTransacted()"),
                Api::Classic | Api::Queue | Api::Topic => giving("Integer", "getAcknowledgeMode()"),
            },
            Call::SetAutoStart { on, .. } => plain(&format!("setAutoStart({on})")),
            Call::CreateTemporary { destination, .. } => {
                let kind = if destination.is_queue() { "TemporaryQueue" } else { "TemporaryTopic" };
                Invocation::creating(kind, destination, format!("{on}.create{kind}()"))
            }
            Call::Delete { destination } => {
                Invocation::of(format!("{}.delete()", self.variable(destination)))
            }
            Call::CreateProducer { session, producer, destination } => {
                let to = destination.map_or("null".to_owned(), |it| self.destination(session, it));
                let is_queue = destination.map(Destination::is_queue);
                let (java_type, method) = match (self.api(session), is_queue) {
                    (Api::Simplified, _) => ("JMSProducer", "createProducer()".to_owned()),
                    (Api::Queue, None | Some(true)) => {
                        ("QueueSender", format!("createSender({to})"))
                    }
                    (Api::Topic, None | Some(false)) => {
                        ("TopicPublisher", format!("createPublisher({to})"))
                    }
                    _ => ("MessageProducer", format!("createProducer({to})")),
                };
                Invocation::creating(java_type, producer, format!("{on}.{method}"))
            }
            Call::Configure { set, .. } => plain(&setter(set)),
            Call::GetSettings { .. } => {
                let getters = self.setting_getters().iter().map(|it| format!("{on}.get{it}()"));
                Invocation::giving("List<?>", format!("listOf({})", listed(getters)))
            }
            Call::CreateConsumer { session, consumer, .. }
            | Call::CreateDurable { session, consumer, .. }
            | Call::CreateShared { session, consumer, .. } => {
                let method = self.consumer_method(session, call);
                let simplified = self.is_simplified(session);
                let java_type = if simplified { "JMSConsumer" } else { "MessageConsumer" };
                Invocation::creating(java_type, consumer, format!("{on}.{method}"))
            }
            Call::GetSelector { .. } => giving("Object", "getMessageSelector()"),
            Call::Unsubscribe { name, .. } => {
                plain(&format!("unsubscribe({})", subscription(name)))
            }
            Call::CreateBrowser { session, browser, destination, ref selector } => {
                let mut arguments = vec![self.destination(session, destination)];
                arguments.extend(selector.as_deref().map(|it| self.selector(Some(it))));
                let expression = format!("{on}.createBrowser({})", listed(arguments));
                Invocation::creating("QueueBrowser", browser, expression)
            }
            Call::Browse { .. } => Invocation::giving("List<?>", format!("browse({on})")),
            Call::Send(ref sending) => self.send(sending),
            Call::Receive { wait, .. } => giving("Message", &format!("receive({})", long(wait))),
            Call::ReceiveNoWait { .. } => giving("Message", "receiveNoWait()"),
            Call::ReceiveForEver { .. } => giving("Message", "receive()"),
            Call::ReceiveBody { class, wait, untimed, .. } => {
                let class = self.wanted(class);
                giving(
                    "Object",
                    &match untimed {
                        None => format!("receiveBody({class}, {})", long(wait)),
                        Some(Untimed::NoWait) => format!("receiveBodyNoWait({class})"),
                        Some(_) => format!("receiveBody({class})"),
                    },
                )
            }
            Call::Acknowledge { consumer, first } => {
                let on = match self.is_simplified(consumer) && !first {
                    true => self.variable(self.state.session_behind(consumer)),
                    false => self.held(consumer, first),
                };
                Invocation::of(format!("{on}.acknowledge()"))
            }
            Call::Read { consumer } => {
                Invocation::giving("Object", format!("bodyOf({})", self.held(consumer, false)))
            }
            Call::Overwrite { consumer } => {
                Invocation::of(format!("overwrite({})", self.held(consumer, false)))
            }
            Call::CreateMessage { draft, kind, .. } => {
                let interface = java::interface(kind);
                Invocation::creating(interface, draft, format!("{on}.create{interface}()"))
            }
            Call::Access { draft, ref access } => self.access(draft, access),
            Call::Invoke { object, method } => plain(&self.harmless(object, method)),
            Call::SetListener { remove: true, .. } => plain("setMessageListener(null)"),
            Call::SetListener { consumer, .. } => {
                let callbacks = self.callbacks(self.state.session_behind(consumer));
                let hold =
                    format!("{callbacks}.hold(new Event(\"{consumer} onMessage\", message))");
                plain(&format!("setMessageListener(message -> {hold})"))
            }
            Call::Within { session, ref inner } => {
                let (inner, callbacks) = (self.invocation(inner)?, self.callbacks(session));
                let expression = format!("{callbacks}.within(() -> {})", inner.expression);
                Invocation { expression, ..inner }
            }
            Call::Xa { action, branch, .. } => {
                if !self.knows(branch) {
                    self.declare("Xid", branch, &format!("new Branch({})", unique(branch)));
                }
                let method = match action {
                    XaAction::Start => format!("start({branch}, XAResource.TMNOFLAGS)"),
                    XaAction::Resume => format!("start({branch}, XAResource.TMRESUME)"),
                    XaAction::End => format!("end({branch}, XAResource.TMSUCCESS)"),
                    XaAction::Suspend => format!("end({branch}, XAResource.TMSUSPEND)"),
                    XaAction::Prepare => format!("prepare({branch})"),
                    XaAction::Commit => format!("commit({branch}, false)"),
                    XaAction::CommitOnePhase => format!("commit({branch}, true)"),
                    XaAction::Rollback => format!("rollback({branch})"),
                    XaAction::Join => format!("start({branch}, XAResource.TMJOIN)"),
                    XaAction::Fail => format!("end({branch}, XAResource.TMFAIL)"),
                    XaAction::Forget => format!("forget({branch})"),
                    _ => unreachable!("every action has an arm"),
                };
                let result = (action == XaAction::Prepare).then_some("Integer");
                Invocation { result, ..Invocation::of(format!("resourceOf({on}).{method}")) }
            }
            Call::XaRecover { .. } => {
                Invocation::giving("List<?>", format!("prepared(resourceOf({on}))"))
            }
            Call::Keep { .. }
            | Call::Return { .. }
            | Call::Begin { .. }
            | Call::Await { .. }
            | Call::Cut { .. }
            | Call::Silence { .. }
            | Call::Crash {}
            | Call::RestartBroker {}
            | Call::Pause { .. } => {
                self.stage(call);
                return None;
            }
            _ => unreachable!("every call has an arm"),
        })
    }

    /// The steps that arrange things for others.
    fn stage(&mut self, call: &Call) -> Option<()> {
        match *call {
            Call::Keep { consumer, draft } => {
                let receipt = self.receipt(consumer, false)?.clone();
                let body = receipt.delivery.content.and_then(|it| Some(it.body?.kind()));
                let sent = receipt.delivery.message.and_then(|id| Some(self.sent.get(&id)?.kind));
                let interface = java::interface(body.or(sent).unwrap_or(BodyKind::Text));
                let cast =
                    if interface == "Message" { String::new() } else { format!("({interface}) ") };
                self.declare(interface, draft, &(cast + &receipt.variable));
            }
            Call::Return { session, throws } => {
                let callbacks = self.callbacks(session);
                self.say(format!(
                    "{callbacks}.{}();",
                    if throws { "letThrow" } else { "letReturn" }
                ));
            }
            Call::Begin { task, within, ref inner } => {
                let invocation = self.invocation(inner)?;
                let thread = match within {
                    Some(session) => format!("{}::execute", self.callbacks(session)),
                    None => "work -> inBackground(work)".to_owned(),
                };
                self.say(format!("begin(\"{task}\", {thread}, () -> {});", invocation.expression));
                self.tasks.insert(task, ((**inner).clone(), invocation));
            }
            Call::Cut { connection, before_reply } => {
                self.watch(connection);
                let wire = self.variable(format!("{connection}Wire"));
                self.say(format!(
                    "{wire}.{}();",
                    if before_reply { "cutBeforeReply" } else { "cut" }
                ));
                self.armed.extend(before_reply.then_some((connection, wire)));
            }
            Call::Silence { connection } => {
                self.watch(connection);
                self.say(format!("{}.silence();", self.variable(format!("{connection}Wire"))));
            }
            Call::Crash {} | Call::RestartBroker {} => {
                self.state
                    .connections()
                    .collect::<Vec<_>>()
                    .into_iter()
                    .for_each(|it| self.watch(it));
                self.say(match call {
                    Call::Crash {} => "crashBroker(\"Kill the broker outright\");",
                    _ => "crashBroker(\"Shut the broker down in order\");",
                });
            }
            Call::Pause { wait } => {
                self.say(format!("Thread.sleep({});", long(wait)));
            }
            _ => {}
        }
        Some(())
    }

    /// Sets the exception listener of a connection that is about to break.
    fn watch(&mut self, connection: ConnectionId) {
        let absent = self.is_simplified(connection) && !self.contexts.contains_key(&connection);
        if absent
            || !self.state.is_open(connection)
            || self.state.broken().any(|it| it == connection)
        {
            return;
        }
        let listener = match self.notices {
            true => format!("exceptionListener(\"{connection}\")"),
            false => "exception -> {}".to_owned(),
        };
        self.say(format!("{}.setExceptionListener({listener});", self.target(connection)));
    }

    fn connect(
        &mut self,
        id: ConnectionId,
        administered: bool,
        api: Api,
        fragile: bool,
    ) -> Option<Invocation> {
        // Where the call may throw, the factory is made beforehand, so as not to take the blame.
        let step = &self.trace.steps[self.number - 1];
        let is_sure = !self.is_last
            && matches!((&step.call, &step.outcome), (Call::Connect { .. }, Some(Outcome::Ok)));
        if is_sure && api == Api::Classic && !administered && !fragile {
            self.contexts.remove(&id);
            self.declare("Connection", id, "connect()");
            return None;
        }
        let url = match fragile {
            true => {
                let wire = format!("new Wire({})", self.reconnects);
                self.declare("Wire", format!("{id}Wire"), &wire) + ".relayedUrl"
            }
            false => "url".to_owned(),
        };
        let class = if api == Api::Xa { "xaFactoryClass" } else { "factoryClass" };
        let mut factory = format!("factory({class}, {url})");
        if administered {
            factory = format!("administered({factory}, {})", unique(id));
        }
        self.contexts.remove(&id);
        let (interface, java_type) = match api {
            Api::Simplified => {
                self.declare("ConnectionFactory", id, &format!("(ConnectionFactory) {factory}"));
                return None;
            }
            Api::Classic => ("ConnectionFactory", "Connection"),
            Api::Queue => ("QueueConnectionFactory", "QueueConnection"),
            Api::Topic => ("TopicConnectionFactory", "TopicConnection"),
            Api::Xa => ("XAConnectionFactory", "XAConnection"),
        };
        let factory =
            self.declare(interface, format!("{id}Factory"), &format!("({interface}) {factory}"));
        Some(Invocation::creating(java_type, id, format!("{factory}.create{java_type}()")))
    }

    /// Notes an object that now exists.
    pub fn created(&mut self, call: &Call, variable: &str) {
        match *call {
            Call::Connect { .. } => self.say(format!("closers.add({variable}::close);")),
            Call::CreateSession { connection, session, .. } if self.is_simplified(connection) => {
                self.contexts.entry(connection).or_default().push(session);
                self.say(format!("closers.add({variable}::close);"));
            }
            Call::CreateProducer { producer, .. } => drop(self.settings.remove(&producer)),
            _ => {}
        }
    }

    fn session_method(
        &self,
        connection: ConnectionId,
        mode: Option<SessionMode>,
        ignored: Option<AcknowledgeMode>,
    ) -> (&'static str, String) {
        let arguments = mode.map(|mode| {
            let second = match ignored {
                Some(AcknowledgeMode::Auto) => SessionMode::Auto,
                Some(AcknowledgeMode::Client) => SessionMode::Client,
                Some(AcknowledgeMode::DupsOk) => SessionMode::DupsOk,
                None => mode,
            };
            format!("{}, {}", mode == SessionMode::Transacted, mode_constant(second))
        });
        match (self.api(connection), arguments) {
            (Api::Simplified, _) => {
                let default = self.contexts.contains_key(&connection).then_some(SessionMode::Auto);
                let mode = mode.or(default).map(mode_constant).unwrap_or_default();
                (
                    "JMSContext",
                    format!("createContext({})", mode.replace("Session.", "JMSContext.")),
                )
            }
            (Api::Xa, _) => ("XASession", "createXASession()".to_owned()),
            (Api::Queue, Some(it)) => ("QueueSession", format!("createQueueSession({it})")),
            (Api::Topic, Some(it)) => ("TopicSession", format!("createTopicSession({it})")),
            (_, arguments) => {
                ("Session", format!("createSession({})", arguments.unwrap_or_default()))
            }
        }
    }

    fn consumer_method(&mut self, session: SessionId, call: &Call) -> String {
        let from = call.destinations().next();
        let mut arguments = Vec::from_iter(from.map(|it| self.destination(session, it)));
        // Each has whether its longer overload takes noLocal.
        let (method, no_local, takes_no_local) = match *call {
            Call::CreateDurable { name, no_local, as_consumer, .. } => {
                arguments.push(subscription(name));
                let as_consumer = as_consumer || self.is_simplified(session);
                let method =
                    if as_consumer { "createDurableConsumer" } else { "createDurableSubscriber" };
                (method, no_local, true)
            }
            Call::CreateShared { name, durable, .. } => {
                arguments.push(subscription(name));
                (
                    if durable { "createSharedDurableConsumer" } else { "createSharedConsumer" },
                    false,
                    false,
                )
            }
            _ => {
                let no_local = matches!(call, Call::CreateConsumer { no_local: true, .. });
                match (self.type_of(session), from.is_some_and(Destination::is_queue)) {
                    ("QueueSession", true) if !no_local => ("createReceiver", false, false),
                    ("TopicSession", false) => ("createSubscriber", no_local, true),
                    _ => ("createConsumer", no_local, no_local),
                }
            }
        };
        if call.selector().is_some() || no_local {
            arguments.push(self.selector(call.selector()));
            arguments.extend(takes_no_local.then(|| no_local.to_string()));
        }
        format!("{method}({})", listed(arguments))
    }

    /// In the order of the fields of [`Settings`], with the one that JMS 2.0 added last.
    pub fn setting_getters(&self) -> &'static [&'static str] {
        const ALL: &[&str] = &[
            "DeliveryMode",
            "Priority",
            "TimeToLive",
            "DisableMessageID",
            "DisableMessageTimestamp",
            "DeliveryDelay",
        ];
        &ALL[..ALL.len() - usize::from(self.trace.jms == jms_specs::Version::V1_1)]
    }

    /// The method with valid arguments that change nothing.
    fn harmless(&mut self, object: Object, method: Method) -> String {
        use Method::*;
        let mut spare = |destination: Destination| match object {
            Object::Session(session) => self.destination(session, destination),
            _ => String::new(),
        };
        let arguments = match method {
            SetExceptionListener | SetMessageListener => "null".to_owned(),
            CreateQueue | CreateTopic | Unsubscribe => unique("spare"),
            CreateBrowser => spare(QueueId(0).into()),
            CreateDurableSubscriber
            | CreateDurableConsumer
            | CreateSharedConsumer
            | CreateSharedDurableConsumer => {
                format!("{}, {}", spare(TopicId(0).into()), unique("spare"))
            }
            CreateDurableConnectionConsumer
            | CreateSharedConnectionConsumer
            | CreateSharedDurableConnectionConsumer => {
                let topic = format!("spareSession().createTopic({})", unique("t0"));
                format!(
                    "{}, {}, null, () -> null, 1",
                    self.declare("Topic", "topic", &topic),
                    unique("spare")
                )
            }
            SetDeliveryMode => delivery_mode(false).to_owned(),
            SetPriority => "Message.DEFAULT_PRIORITY".to_owned(),
            SetTimeToLive | SetDeliveryDelay => "0".to_owned(),
            SetDisableMessageId | SetDisableMessageTimestamp => "false".to_owned(),
            _ => String::new(),
        };
        let lacking = method == CreateDurableSubscriber && self.is_simplified(object);
        format!("{}({arguments})", if lacking { CreateDurableConsumer } else { method })
    }
}
