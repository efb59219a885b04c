package jmscheck;

import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.ConnectionMetaData;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.MessageFormatException;
import jakarta.jms.Session;
import jakarta.jms.XAConnection;
import jakarta.jms.XAConnectionFactory;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.ReentrantLock;

/** The provider's connection factories, and a spare connection that belongs to no trace. */
final class Provider {
    /** Makes a message or a destination. */
    interface Maker<T> {
        T make(Session session) throws Exception;
    }

    private static final String CLIENT_ID = "clientID";
    private static final int FACTORIES = 8;
    private static final int RECLAIM_TRIES = 20;
    private static final int RECLAIM_PAUSE_MILLIS = 100;

    private final ReentrantLock probing = new ReentrantLock(true);
    /** When it began, in nanoseconds. */
    private long lastGoodProbe = System.nanoTime();
    final ConnectionFactory factory;
    /** The plain factory unless another is named, so it need not offer XA. */
    final Object xaFactory;
    /** Null for the factory's default identity. */
    final String user;
    final String password;
    /** Each is null unless the provider file has one. */
    final PresetId presetId;
    volatile Pool pool;
    /** Whether the broker is the user's own, whose administrator may forbid things. */
    final boolean restricted;

    private final Fields settings;
    private final Factories factories;
    /** A factory may make one connection at a time, so a managed broker has several. */
    private final List<ConnectionFactory> siblings = new ArrayList<>();
    /** With a preset client identifier, these are closed whenever a trace could connect. */
    private Connection spare;
    private Session spareSession;

    Provider(Fields settings) {
        this.settings = settings;
        settings.under("system.").forEach(System::setProperty);
        user = settings.text("user", null);
        password = settings.text("password", null);
        restricted = settings.has("restricted");
        presetId = settings.has("client_id") ? new PresetId(settings.text("client_id")) : null;
        factories = new Factories(settings);
        factory = newFactory("factory", ConnectionFactory.class);
        xaFactory = settings.has("xa_factory")
                ? newFactory("xa_factory", XAConnectionFactory.class)
                : factory;
        siblings.add(factory);
        while (!restricted && siblings.size() < FACTORIES) {
            siblings.add(newFactory("factory", ConnectionFactory.class));
        }
    }

    ConnectionFactory someFactory() {
        return siblings.get(ThreadLocalRandom.current().nextInt(siblings.size()));
    }

    private <F> F newFactory(String key, Class<F> face) {
        Object found = factories.find(settings.text(key));
        if (!face.isInstance(found)) {
            throw Trouble.badInput(settings.text(key) + " is no " + face.getName() + "; check `"
                    + key + "`, and `api` if the classpath has two JMS APIs");
        }
        return face.cast(configure(factories, found));
    }

    private Object configure(Factories source, Object found) {
        source.configure(found);
        // A factory without the setter may have the identifier already, which greet checks.
        if (presetId != null) {
            Factories.trySet(found, CLIENT_ID, presetId.id);
        }
        return found;
    }

    /** Logs in, checks the set-up and the request's pool, and says what the provider is. */
    synchronized Map<String, Object> greet(Fields request) throws JMSException {
        openSpare();
        tryWrapper();
        if (presetId == null) {
            PresetId.ruleOut(this, spare);
        } else if (!presetId.id.equals(spare.getClientID())) {
            throw Trouble.badInput("the factory's connections do not have the `client_id` "
                    + presetId.id + "; correct it, or leave it out");
        }
        ConnectionMetaData data = spare.getMetaData();
        Map<String, Object> reply = new HashMap<>(Map.of(
                "product", Product.of(spare),
                "jms", data.getJMSMajorVersion() + "." + data.getJMSMinorVersion()));
        if (request.has("pool")) {
            // A browser may show nothing while its connection is stopped.
            spare.start();
            Factories jndi = settings.has("pool_in_jndi") ? factories : null;
            pool = new Pool(request.object("pool"), jndi, spareSession);
            reply.put("pool", true);
        }
        yieldPresetId();
        return reply;
    }

    /** Only the traces' connections are wrapped. */
    static Object wrapped(Object factory) {
        try {
            return Wrapper.around(factory);
        } catch (ClassNotFoundException | LinkageError e) {
            throw Trouble.badInput("the `factory` of [java.wrapper] cannot be loaded: " + e);
        }
    }

    private void tryWrapper() {
        if (Wrapper.CLASS == null || presetId != null) {
            return;
        }
        try {
            connect((ConnectionFactory) wrapped(factory)).close();
        } catch (Trouble trouble) {
            throw trouble;
        } catch (JMSException | RuntimeException e) {
            throw Trouble.badInput("check [java.wrapper]: " + Exceptions.describe(e));
        }
    }

    Connection connect(ConnectionFactory from) throws JMSException {
        return user == null ? from.createConnection() : from.createConnection(user, password);
    }

    XAConnection connectXa(XAConnectionFactory from) throws JMSException {
        return user == null ? from.createXAConnection() : from.createXAConnection(user, password);
    }

    /** A connection for tidying up, with this identifier unless null, once that is free. */
    Connection reclaim(String clientId) throws JMSException {
        for (int tries = 1; ; tries++) {
            Connection connection = null;
            try {
                connection = connect(someFactory());
                if (clientId != null) {
                    connection.setClientID(clientId);
                }
                Link.probe(connection);
                return connection;
            } catch (JMSException | RuntimeException e) {
                if (connection != null) {
                    Exceptions.ignoring(connection::close);
                }
                if (tries == RECLAIM_TRIES || !PresetId.isClash(e)) {
                    throw e;
                }
                Exceptions.ignoring(() -> Thread.sleep(RECLAIM_PAUSE_MILLIS));
            }
        }
    }

    /**
     * Another factory, for a proxy's port unless 0 and an identifier unless null. What has to be
     * closed afterwards is added to {@code opened}.
     */
    Object variant(boolean xa, long port, String clientId, Collection<AutoCloseable> opened) {
        Map<String, String> proxied = settings.under("proxy.");
        proxied.replaceAll((key, text) -> text.replace("{port}", Long.toString(port)));
        Factories source = new Factories(port == 0 ? settings : new Fields(proxied));
        opened.add(source);
        boolean separate = xa && settings.has("xa_factory");
        Object variant = source.find(settings.text(separate ? "xa_factory" : "factory"));
        if (variant == factory || variant == xaFactory) {
            throw new Unsupported("JNDI gives one shared factory, which must stay as it is");
        }
        if (variant instanceof AutoCloseable) {
            opened.add((AutoCloseable) variant);
        }
        configure(source, variant);
        try {
            if (clientId != null) {
                variant.getClass().getMethod("setClientID", String.class).invoke(variant, clientId);
            }
            return variant;
        } catch (ReflectiveOperationException e) {
            throw new Unsupported(
                    variant.getClass().getName() + " has no working setClientID(String): " + e);
        }
    }

    /**
     * Makes an argument for the call under test. A closed session cannot, and its refusal is not
     * that call's, so the spare session stands in.
     */
    <T> T make(Session preferred, Maker<T> maker) {
        if (preferred == null && presetId == null) {
            return makeWithSpare(maker);
        }
        try {
            return maker.make(preferred);
        } catch (Exception refused) {
            if (presetId != null) {
                throw new Unsupported("the preset client identifier allows no second connection, "
                        + "to make this call's arguments: " + Exceptions.describe(refused));
            }
            return makeWithSpare(maker);
        }
    }

    private synchronized <T> T makeWithSpare(Maker<T> maker) {
        try {
            return maker.make(spareSession);
        } catch (MessageFormatException refused) {
            // Other steps judge the setters, one by one.
            throw new Unsupported("the message cannot be made: " + Exceptions.describe(refused));
        } catch (Exception e) {
            throw lost("cannot make a message or destination", e);
        }
    }

    /** Trouble for one lane if the broker still takes connections, and for the run if not. */
    synchronized Trouble lost(String what, Throwable cause) {
        try {
            if (presetId == null || !presetId.isHeld()) {
                reconnect();
            }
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
        yieldPresetId();
    }

    /**
     * Throws trouble if the broker has gone, as far as a preset client identifier lets it tell.
     * Lanes that wait share the next probe, or their queue would pass for the provider's stall.
     */
    void check() {
        long asked = System.nanoTime();
        probing.lock();
        try {
            long began = System.nanoTime();
            if (lastGoodProbe - asked < 0) {
                probe();
                lastGoodProbe = began;
            }
        } finally {
            probing.unlock();
        }
    }

    private synchronized void probe() {
        try {
            if (presetId == null) {
                Link.probe(spare);
            } else if (!presetId.isHeld()) {
                reconnect();
            }
        } catch (JMSException e) {
            throw lost("the broker dropped a connection", e);
        } catch (RuntimeException e) {
            throw e instanceof Trouble ? e : lost("the broker dropped a connection", e);
        }
    }

    synchronized void close() {
        if (spare != null) {
            Exceptions.ignoring(spare::close);
        }
    }

    private void yieldPresetId() {
        if (presetId != null) {
            close();
        }
    }

    private void openSpare() {
        try {
            Connection connection = reclaim(null);
            spareSession = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
            spare = connection;
        } catch (JMSException | RuntimeException e) {
            if (e instanceof JMSSecurityException && spare == null) {
                throw Trouble.badInput("the broker refused the log-in; check `user` and `password`"
                        + " in [login]: " + Exceptions.describe(e));
            }
            throw Trouble.unavailable("cannot connect to the broker: " + Exceptions.describe(e));
        }
    }
}
