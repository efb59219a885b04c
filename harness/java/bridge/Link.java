package jmscheck;

import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Session;

/** A trace's connection, with what it takes to tell a broken one from a refused call. */
final class Link {
    final Connection connection;
    /** Null until the trace sets one. */
    volatile String clientId;
    /** The trace has called close, whatever came of it. */
    volatile boolean closed;
    /** It has had a session, so a probe no longer affects whether setClientID is allowed. */
    volatile boolean used;
    /** The provider reported a problem, which need not be fatal. */
    volatile boolean suspect;
    private boolean watched;

    Link(Connection connection) {
        this.connection = connection;
    }

    /** Throws if the connection is broken. */
    static void probe(Connection connection) throws JMSException {
        connection.createSession(false, Session.AUTO_ACKNOWLEDGE).close();
    }

    /**
     * Listens for failure. Setting a listener counts as using the connection, which setClientID
     * can tell, so this waits until the connection has a producer or consumer.
     */
    void watch() {
        if (!watched) {
            watched = true;
            Exceptions.ignoring(() -> connection.setExceptionListener(e -> suspect = true));
        }
    }
}
