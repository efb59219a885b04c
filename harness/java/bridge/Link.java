package jmscheck;

import jakarta.jms.Connection;
import jakarta.jms.ExceptionListener;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** A trace's connection, with what it takes to tell a broken one from a refused call. */
class Link {
    /** How long the exception listener stays, so that a second call can be seen to overlap. */
    private static final int LINGER_MILLIS = 30;
    private static final int REPORT_MILLIS = 2000;

    final String api;
    final boolean administered;
    final ExceptionListener listener = this::onException;
    /** Null until the trace sets one, as is the trace's own name for it. */
    volatile String clientId;
    volatile String clientIdName;
    /** The trace has called close, whatever came of it. */
    volatile boolean closed;
    /** It has had a session, so a probe no longer affects whether setClientID is allowed. */
    volatile boolean used;
    /** A call failed or the provider reported a problem, which need not be fatal. */
    volatile boolean suspect;
    volatile boolean failedProbe;
    /** It is broken on purpose, so its failures are outcomes. */
    volatile boolean doomed;
    /** What calls have thrown since it was doomed. */
    final Set<Throwable> thrown =
            Collections.synchronizedSet(Collections.newSetFromMap(new IdentityHashMap<>()));

    private final Lane lane;
    private final String name;
    private final Connection connection;
    private final CountDownLatch report = new CountDownLatch(1);
    private final AtomicBoolean watched = new AtomicBoolean();
    private final AtomicInteger listening = new AtomicInteger();

    Link(Step step, Connection connection) {
        lane = step.lane;
        name = step.call.text("connection");
        api = step.call.text("api", "classic");
        administered = step.call.flag("administered");
        this.connection = connection;
    }

    /** Throws if the connection is broken. */
    static void probe(Connection connection) throws JMSException {
        connection.createSession(false, Session.AUTO_ACKNOWLEDGE).close();
    }

    void probe() throws JMSException {
        probe(connection);
    }

    /** Whether the exception listener has been told of a problem that no step caused. */
    boolean isReported() {
        return report.getCount() == 0;
    }

    /** Likewise, but the client's thread gets time to tell it. */
    boolean awaitReport() {
        Exceptions.ignoring(() -> report.await(REPORT_MILLIS, TimeUnit.MILLISECONDS));
        return isReported();
    }

    Connection connection() {
        return connection;
    }

    void close() throws JMSException {
        closed = true;
        connection.close();
    }

    /** Closes all that can be closed, even if the trace has tried to. */
    void discard() {
        Exceptions.ignoring(this::close);
    }

    void doom() {
        doomed = true;
        if (!closed) {
            watch();
        }
    }

    /**
     * Listens for failure. Setting a listener counts as using the connection, which setClientID
     * can tell, so this waits until the connection has a producer or consumer, or is doomed.
     */
    void watch() {
        if (!watched.getAndSet(true)) {
            Exceptions.ignoring(() -> connection().setExceptionListener(listener));
        }
    }

    private void onException(JMSException exception) {
        if (!doomed) {
            report.countDown();
            suspect = true;
            return;
        }
        boolean overlapping = listening.getAndIncrement() > 0;
        // The name may have passed to a new connection by the time that the event is given.
        lane.events.add(() -> lane.get(name).link != this ? null : Map.of(
                "kind", "notified",
                "connection", name,
                "overlapping", overlapping,
                "also_thrown", thrown.contains(exception)));
        Exceptions.ignoring(() -> Thread.sleep(LINGER_MILLIS));
        listening.decrementAndGet();
    }
}
