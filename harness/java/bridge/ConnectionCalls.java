package jmscheck;

import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.QueueBrowser;
import jakarta.jms.Session;
import jakarta.jms.XAConnectionFactory;

/** Calls on factories and connections, and closing. */
final class ConnectionCalls {
    interface Connector<F> {
        Link connect(F factory) throws JMSException;
    }

    static final String STRANGER = "jmscheck_stranger";

    private ConnectionCalls() {}

    static void addTo(Calls calls) {
        calls.query("connect", step -> calls.delegate(
                step.isSimplified() ? "JMSContext" : "createConnection()", step));
        calls.action("createConnection()", step -> connect(step, ConnectionFactory.class,
                it -> new Link(step, step.lane.provider.connect(it))));
        calls.action("connect-as-stranger", ConnectionCalls::connectAsStranger);
        calls.action("connect-only-as-stranger", step -> Exceptions.ignoring(
                strangersFactory(step, ConnectionFactory.class)
                        .createConnection(STRANGER, STRANGER)::close));
        calls.action("set-client-id", step -> {
            String clientId = step.real.text("client_id");
            step.connection().setClientID(clientId);
            step.subject.link.clientId = clientId;
            step.subject.link.clientIdName = step.call.text("client_id");
        });
        calls.action("start", step -> step.connection().start());
        calls.action("stop", step -> step.connection().stop());
        calls.action("close", ConnectionCalls::close);
        calls.query("create-session", step -> calls.delegate(
                step.call.flag("mode_only") ? "createSession(int)"
                        : step.call.has("mode") ? "createSession(boolean, int)" : "createSession()",
                step));
        calls.action("createSession(boolean, int)", step -> addSession(
                step, step.connection().createSession(isTransacted(step), mode(step))));
        // jmscheck does the breaking, and has announced a crash before it.
        calls.action("cut", step -> step.subject.link.doom());
        calls.action("crash", step -> {});
    }

    static boolean isTransacted(Step step) {
        return step.call.text("mode").equals("transacted");
    }

    /** The second argument of createSession. */
    static int mode(Step step) {
        return SessionCalls.MODES.get(step.call.text("ignored_mode", step.call.text("mode")));
    }

    static void addSession(Step step, Session session) {
        step.lane.addSession(step.call.text("session"), step.subject.link, session);
    }

    static <F> void connect(Step step, Class<F> face, Connector<F> connector) throws JMSException {
        Provider provider = step.lane.provider;
        boolean xa = face == XAConnectionFactory.class;
        Object factory = xa ? provider.xaFactory : step.lane.factory;
        if (!face.isInstance(Provider.wrapped(factory))) {
            String name = Wrapper.CLASS == null ? factory.getClass().getName() : Wrapper.CLASS;
            throw new Unsupported(name + " is no " + face.getSimpleName());
        }
        String clientId = provider.presetId == null ? step.real.text("client_id", null) : null;
        if (clientId != null || step.real.has("port")) {
            factory = provider.variant(
                    xa, step.real.number("port", 0), clientId, step.lane.leftovers.factories);
        }
        Link link = connector.connect(face.cast(Provider.wrapped(factory)));
        link.clientId = clientId;
        if (provider.presetId != null) {
            provider.presetId.holder = link;
        }
        step.lane.addConnection(step.call.text("connection"), link);
    }

    private static void connectAsStranger(Step step) throws JMSException {
        Connection connection = strangersFactory(step, ConnectionFactory.class)
                .createConnection(STRANGER, STRANGER);
        try {
            connection.start();
            connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
        } finally {
            Exceptions.ignoring(connection::close);
        }
    }

    /** A factory may keep the last log-in as its default, which would lock other traces out. */
    static <F> F strangersFactory(Step step, Class<F> face) {
        Provider provider = step.lane.provider;
        boolean xa = face == XAConnectionFactory.class;
        Object factory;
        try {
            factory = provider.variant(xa, 0, null, step.lane.leftovers.factories);
        } catch (Unsupported onlyOneFactory) {
            factory = xa ? provider.xaFactory : provider.factory;
        }
        if (!face.isInstance(factory)) {
            throw new Unsupported(factory.getClass().getName() + " is no " + face.getSimpleName());
        }
        return face.cast(factory);
    }

    /** Goes by the name, because one class may implement several JMS interfaces. */
    static void close(Step step) throws JMSException {
        String name = step.call.text("object");
        if (name.startsWith("conn")) {
            step.subject.link.close();
        } else if (name.startsWith("s")) {
            step.session().close();
        } else if (name.startsWith("p")) {
            step.producer().close();
        } else if (name.startsWith("b")) {
            ((QueueBrowser) step.subject.object).close();
        } else {
            step.consumer().close();
        }
    }
}
