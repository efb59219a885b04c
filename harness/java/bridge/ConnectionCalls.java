package jmscheck;

import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.Session;

/** Calls on factories and connections, and closing. */
final class ConnectionCalls {
    private ConnectionCalls() {}

    static void addTo(Calls calls) {
        calls.action("connect", ConnectionCalls::connect);
        calls.action("set-client-id", step -> {
            String clientId = step.real.text("client_id");
            step.connection().setClientID(clientId);
            step.subject.link.clientId = clientId;
        });
        calls.action("start", step -> step.connection().start());
        calls.action("stop", step -> step.connection().stop());
        calls.action("close", ConnectionCalls::close);
        calls.query("create-session", step -> calls.delegate(
                step.call.has("mode") ? "createSession(boolean, int)" : "createSession()", step));
        calls.action("createSession(boolean, int)", step -> {
            String mode = step.call.text("mode");
            String asked = step.call.has("ignored_mode") ? step.call.text("ignored_mode") : mode;
            addSession(step, step.connection().createSession(
                    mode.equals("transacted"), SessionCalls.MODES.get(asked)));
        });
    }

    static void addSession(Step step, Session session) {
        step.lane.addSession(step.call.text("session"), step.subject.link, session);
    }

    private static void connect(Step step) throws JMSException {
        Lane lane = step.lane;
        String name = step.call.text("connection");
        if (!step.call.flag("administered")) {
            lane.addConnection(name, lane.provider.connect());
            return;
        }
        String clientId = step.real.text("client_id");
        ConnectionFactory factory = lane.provider.administeredFactory(clientId);
        if (factory instanceof AutoCloseable) {
            lane.closeWithLane((AutoCloseable) factory);
        }
        lane.addConnection(name, factory.createConnection());
        lane.get(name).link.clientId = clientId;
    }

    /** Goes by the name, because one class may implement several JMS interfaces. */
    private static void close(Step step) throws JMSException {
        String name = step.call.text("object");
        if (name.startsWith("conn")) {
            step.subject.link.closed = true;
            step.connection().close();
        } else if (name.startsWith("s")) {
            step.session().close();
        } else if (name.startsWith("p")) {
            step.producer().close();
        } else {
            step.consumer().close();
        }
    }
}
