package jmscheck;

import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.ConnectionMetaData;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import java.lang.reflect.InvocationTargetException;
import java.util.Map;

/** The provider's connection factory, and a spare connection that belongs to no trace. */
final class Provider {
    /** Makes a message or a destination. */
    interface Maker<T> {
        T make(Session session) throws JMSException;
    }

    private final String className;
    private final String url;
    private final ConnectionFactory factory;
    private Connection spare;
    private Session spareSession;

    Provider(String className, String url) {
        this.className = className;
        this.url = url;
        factory = newFactory();
    }

    synchronized Map<String, Object> identify() throws JMSException {
        openSpare();
        ConnectionMetaData data = spare.getMetaData();
        String release = data.getProviderVersion();
        return Map.of(
                "product", data.getJMSProviderName() + (release == null ? "" : " " + release),
                "jms", data.getJMSMajorVersion() + "." + data.getJMSMinorVersion());
    }

    Connection connect() throws JMSException {
        return factory.createConnection();
    }

    /** A factory whose connections all have this client identifier. */
    ConnectionFactory administeredFactory(String clientId) {
        ConnectionFactory administered = newFactory();
        try {
            administered.getClass().getMethod("setClientID", String.class)
                    .invoke(administered, clientId);
            return administered;
        } catch (ReflectiveOperationException e) {
            throw new Unsupported(className + " has no working setClientID(String): " + e);
        }
    }

    /**
     * Makes an argument for the call under test. A closed session cannot, and its refusal is not
     * that call's, so the spare session stands in.
     */
    <T> T make(Session preferred, Maker<T> maker) {
        try {
            return maker.make(preferred);
        } catch (JMSException | RuntimeException refused) {
            return makeWithSpare(maker);
        }
    }

    private synchronized <T> T makeWithSpare(Maker<T> maker) {
        try {
            return maker.make(spareSession);
        } catch (JMSException | RuntimeException e) {
            throw lost("cannot make a message or destination", e);
        }
    }

    /** Trouble for one lane if the broker still takes connections, and for the run if not. */
    synchronized Trouble lost(String what, Throwable cause) {
        Connection old = spare;
        try {
            openSpare();
        } catch (Trouble unreachable) {
            return unreachable;
        }
        Exceptions.ignoring(old::close);
        return Trouble.laneLost(what + ": " + Exceptions.describe(cause));
    }

    /** Throws trouble if the broker has gone. */
    synchronized void check() {
        try {
            Link.probe(spare);
        } catch (JMSException | RuntimeException e) {
            throw lost("the broker dropped a connection", e);
        }
    }

    synchronized void close() {
        if (spare != null) {
            Exceptions.ignoring(spare::close);
        }
    }

    private void openSpare() {
        try {
            Connection connection = connect();
            spareSession = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
            spare = connection;
        } catch (JMSException | RuntimeException e) {
            throw Trouble.unavailable("cannot connect to the broker: " + Exceptions.describe(e));
        }
    }

    private ConnectionFactory newFactory() {
        try {
            return Class.forName(className).asSubclass(ConnectionFactory.class)
                    .getConstructor(String.class).newInstance(url);
        } catch (NoSuchMethodException e) {
            throw Trouble.badInput(className + " has no public constructor that takes one String");
        } catch (InvocationTargetException e) {
            throw Trouble.badInput(
                    className + " refused the url: " + Exceptions.describe(e.getCause()));
        } catch (ReflectiveOperationException | LinkageError e) {
            throw Trouble.badInput(className + " cannot be loaded: " + Exceptions.describe(e));
        }
    }
}
