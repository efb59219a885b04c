package jmscheck;

import jakarta.jms.Connection;
import jakarta.jms.Destination;
import jakarta.jms.InvalidClientIDException;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** The objects of one trace, by their short names. */
final class Lane {
    /** A JMS object and its owners. A connection has no session, and a session is its own. */
    static final class Handle {
        final Object object;
        final Link link;
        final Session session;
        /** What a consumer has received. */
        Message first;
        Message last;

        Handle(Object object, Link link, Session session) {
            this.object = object;
            this.link = link;
            this.session = session;
        }
    }

    private static final int RECLAIM_TRIES = 10;
    private static final int RECLAIM_PAUSE_MILLIS = 100;

    final Provider provider;
    /** A session belongs to one thread, so all the lane's calls run on this one. */
    final ExecutorService thread = Executors.newSingleThreadExecutor();
    /** The short name of each message sent, by its tag. */
    final Map<String, String> sent = new ConcurrentHashMap<>();

    private final Map<String, Handle> handles = new HashMap<>();
    private final Map<String, Destination> destinations = new HashMap<>();
    private final Queue<Link> links = new ConcurrentLinkedQueue<>();
    private final Queue<AutoCloseable> resources = new ConcurrentLinkedQueue<>();
    /** Subscription names by client identifier, which is empty if there is none. */
    private final Map<String, Set<String>> subscriptions = new ConcurrentHashMap<>();

    Lane(Provider provider) {
        this.provider = provider;
    }

    Handle get(String name) {
        Handle handle = handles.get(name);
        if (handle == null) {
            throw Trouble.laneLost("no earlier call created " + name);
        }
        return handle;
    }

    void addConnection(String name, Connection connection) {
        Link link = new Link(connection);
        links.add(link);
        handles.put(name, new Handle(connection, link, null));
    }

    void addSession(String name, Link link, Session session) {
        link.used = true;
        handles.put(name, new Handle(session, link, session));
    }

    /** Adds a producer or consumer. */
    void addChild(String name, Handle session, Object child) {
        session.link.watch();
        handles.put(name, new Handle(child, session.link, session.session));
    }

    void closeWithLane(AutoCloseable resource) {
        resources.add(resource);
    }

    Destination destination(Session session, String name, String realName) {
        return destinations.computeIfAbsent(name, unknown -> provider.make(session,
                it -> name.startsWith("q") ? it.createQueue(realName) : it.createTopic(realName)));
    }

    /** The durable subscriptions to remove at the end, for this connection's identifier. */
    Set<String> subscriptionsOf(Link link) {
        String clientId = link.clientId == null ? "" : link.clientId;
        return subscriptions.computeIfAbsent(clientId, id -> ConcurrentHashMap.newKeySet());
    }

    /** Throws trouble if a connection under suspicion has broken. */
    void checkConnections() {
        for (Link link : links) {
            if (link.suspect && !link.closed) {
                link.suspect = false;
                try {
                    Link.probe(link.connection);
                } catch (JMSException | RuntimeException e) {
                    throw provider.lost("a connection broke", e);
                }
            }
        }
    }

    /** Tidies up as far as the provider lets it. The trace is over, so nothing is reported. */
    void close() {
        thread.shutdown();
        for (Link link : links) {
            if (!link.closed) {
                link.closed = true;
                Exceptions.ignoring(link.connection::close);
            }
        }
        subscriptions.forEach((clientId, names) -> {
            if (!names.isEmpty()) {
                Exceptions.ignoring(() -> unsubscribe(clientId, names));
            }
        });
        resources.forEach(resource -> Exceptions.ignoring(resource::close));
    }

    private void unsubscribe(String clientId, Set<String> names)
            throws JMSException, InterruptedException {
        for (int tries = 0; tries < RECLAIM_TRIES; tries++) {
            Connection connection = provider.connect();
            try {
                if (!clientId.isEmpty()) {
                    connection.setClientID(clientId);
                }
                Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
                names.forEach(name -> Exceptions.ignoring(() -> session.unsubscribe(name)));
                return;
            } catch (InvalidClientIDException stillHeld) {
                Thread.sleep(RECLAIM_PAUSE_MILLIS);
            } finally {
                connection.close();
            }
        }
    }
}
