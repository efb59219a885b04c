package jmscheck;

import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.ConnectionMetaData;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import jakarta.jms.XAConnectionFactory;
import java.lang.reflect.InvocationTargetException;
import java.util.Map;

/** The provider's connection factories, and a spare connection that belongs to no trace. */
final class Provider {
    /** Makes a message or a destination. */
    interface Maker<T> {
        T make(Session session) throws Exception;
    }

    final ConnectionFactory factory;
    /** The plain factory unless another is named, so it need not offer XA. */
    final Object xaFactory;
    private final Fields settings;
    private Connection spare;
    private Session spareSession;

    Provider(Fields settings) {
        this.settings = settings;
        String url = settings.text("url");
        factory = (ConnectionFactory) newFactory(settings.text("factory"), url);
        xaFactory = settings.has("xa_factory")
                ? newFactory(settings.text("xa_factory"), url)
                : factory;
        if (settings.has("xa_factory") && !(xaFactory instanceof XAConnectionFactory)) {
            throw Trouble.badInput(settings.text("xa_factory") + " is no XAConnectionFactory");
        }
    }

    synchronized Map<String, Object> identify() throws JMSException {
        openSpare();
        ConnectionMetaData data = spare.getMetaData();
        String release = data.getProviderVersion();
        return Map.of(
                "product", data.getJMSProviderName() + (release == null ? "" : " " + release),
                "jms", data.getJMSMajorVersion() + "." + data.getJMSMinorVersion());
    }

    /** Another factory of this class, for a proxy's port unless 0 and an identifier unless null. */
    Object variant(Object original, long port, String clientId) {
        String className = original.getClass().getName();
        Object variant = newFactory(className, port == 0
                ? settings.text("url")
                : settings.text("proxy_url").replace("{port}", Long.toString(port)));
        try {
            if (clientId != null) {
                variant.getClass().getMethod("setClientID", String.class).invoke(variant, clientId);
            }
            return variant;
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
        } catch (Exception refused) {
            return makeWithSpare(maker);
        }
    }

    private synchronized <T> T makeWithSpare(Maker<T> maker) {
        try {
            return maker.make(spareSession);
        } catch (Exception e) {
            throw lost("cannot make a message or destination", e);
        }
    }

    /** Trouble for one lane if the broker still takes connections, and for the run if not. */
    synchronized Trouble lost(String what, Throwable cause) {
        try {
            reconnect();
        } catch (Trouble unreachable) {
            return unreachable;
        }
        return Trouble.laneLost(what + ": " + Exceptions.describe(cause));
    }

    /** Replaces the spare connection, or throws trouble. */
    synchronized void reconnect() {
        Connection old = spare;
        openSpare();
        Exceptions.ignoring(old::close);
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
            Connection connection = factory.createConnection();
            spareSession = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
            spare = connection;
        } catch (JMSException | RuntimeException e) {
            throw Trouble.unavailable("cannot connect to the broker: " + Exceptions.describe(e));
        }
    }

    private static Object newFactory(String className, String url) {
        try {
            return Class.forName(className).getConstructor(String.class).newInstance(url);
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
