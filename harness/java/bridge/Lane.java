package jmscheck;

import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.Message;
import jakarta.jms.Session;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** The objects and threads of one trace. Objects go by their short names. */
final class Lane {
    /** How long closing may take before the calls that could be in its way are interrupted. */
    private static final int CLOSE_PATIENCE_SECONDS = 1;
    /** How long after its time a delayed message may take to show. */
    private static final int DUE_MARGIN_MILLIS = 1000;

    final Provider provider;
    final ConnectionFactory factory;
    /** A session belongs to one thread, so the lane's plain calls all run on this one. */
    final Executor thread;
    /** Gives each begun call a thread of its own. */
    final Executor tasks;
    /** The threads that are making a call or holding. */
    final Set<Thread> busy = ConcurrentHashMap.newKeySet();
    final Events events = new Events();
    final Destinations destinations = new Destinations();
    final Leftovers leftovers = new Leftovers();
    final Strangers strangers = new Strangers(this);
    /** Each send, by its tag. */
    final Map<String, Fields> sent = new ConcurrentHashMap<>();
    final Map<String, Message> drafts = new ConcurrentHashMap<>();
    /** The drafts that are views of a JMSProducer. */
    final Set<String> stamps = ConcurrentHashMap.newKeySet();
    /** These two bound when the last delayed message is due. */
    final AtomicLong longestDelay = new AtomicLong();
    volatile long lastSendAt;
    volatile boolean closed;
    /** Null unless the lane runs a load. */
    volatile Workload workload;

    private final ExecutorService own;
    private final ExecutorService others;
    private final Map<String, Handle> handles = new ConcurrentHashMap<>();
    private final Queue<Link> links = new ConcurrentLinkedQueue<>();
    private final Queue<Holds> holds = new ConcurrentLinkedQueue<>();
    private final AtomicInteger chores = new AtomicInteger();

    Lane(Provider provider, long number) {
        this.provider = provider;
        factory = provider.someFactory();
        String threadName = "jmscheck lane " + number;
        own = Executors.newSingleThreadExecutor(work -> new Thread(work, threadName));
        others = Executors.newCachedThreadPool(work -> new Thread(work, threadName + " task"));
        thread = tracked(own);
        tasks = tracked(others);
    }

    private Executor tracked(Executor executor) {
        return work -> executor.execute(() -> {
            busy.add(Thread.currentThread());
            try {
                work.run();
            } finally {
                busy.remove(Thread.currentThread());
            }
        });
    }

    Handle get(String name) {
        return created(handles, name);
    }

    static <T> T created(Map<String, T> objects, String name) {
        T object = objects.get(name);
        if (object == null) {
            throw Trouble.laneLost("no earlier call created " + name);
        }
        return object;
    }

    void addConnection(String name, Link link) {
        links.add(link);
        handles.put(name, new Handle(link, link, null, null));
        if (closed) {
            link.discard();
        }
    }

    void addSession(String name, Link link, Session session) {
        link.used = true;
        Handle handle = new Handle(session, link, session, new Holds(this));
        holds.add(handle.holds);
        handles.put(name, handle);
    }

    /** Adds a producer, consumer, browser or temporary destination. */
    Handle addChild(String name, Handle session, Object child) {
        session.link.watch();
        Handle handle = new Handle(child, session.link, session.session, session.holds);
        handles.put(name, handle);
        return handle;
    }

    /** Does work that the trace did not ask for, and that must not pass for a hung call. */
    <T> T chore(Callable<T> work) {
        chores.incrementAndGet();
        try {
            return work.call();
        } catch (Unsupported e) {
            throw e;
        } catch (Exception e) {
            throw Trouble.of(e);
        } finally {
            chores.decrementAndGet();
        }
    }

    boolean isInChore() {
        return chores.get() > 0;
    }

    void doomConnections() {
        links.forEach(Link::doom);
    }

    /** Throws trouble if a connection under suspicion has broken. */
    void checkConnections() {
        for (Link link : links) {
            if (link.suspect && !link.closed && !link.doomed) {
                chore(() -> check(link));
            }
        }
    }

    private Void check(Link link) {
        link.suspect = false;
        // A probe could queue behind a stop or close that waits for a listener.
        if (busy.size() > 1) {
            provider.check();
            link.suspect = link.isReported();
            return null;
        }
        try {
            link.probe();
            return null;
        } catch (JMSException | RuntimeException e) {
            link.failedProbe = true;
            throw provider.lost("a connection broke", e);
        }
    }

    /** Tidies up as far as the provider lets it. Only a pool that is not left empty is trouble. */
    void close() {
        boolean cutShort = links.stream().anyMatch(link -> !link.closed || link.doomed);
        closed = true;
        holds.forEach(Holds::releaseAll);
        if (workload != null) {
            workload.stop(0);
        }
        CompletableFuture<Void> discarded =
                CompletableFuture.runAsync(() -> links.forEach(Link::discard), others);
        Exceptions.ignoring(() -> discarded.get(CLOSE_PATIENCE_SECONDS, TimeUnit.SECONDS));
        busy.forEach(Thread::interrupt);
        own.shutdown();
        others.shutdown();
        Exceptions.ignoring(discarded::get);
        leftovers.remove(provider);
        try {
            if (provider.pool != null && !(sent.isEmpty() && strangers.isEmpty())) {
                chore(() -> emptyPool(cutShort));
            }
        } catch (Trouble trouble) {
            // Where a foreign message went matters more, and may be this very trouble's cause.
            if (strangers.isEmpty()) {
                throw trouble;
            }
        }
        if (!strangers.isEmpty()) {
            throw Trouble.unavailable(strangers.rescue());
        }
    }

    private Void emptyPool(boolean cutShort) throws JMSException, InterruptedException {
        // A delayed message, or one that closing handed back, is out of sight for a while.
        long delay = longestDelay.get();
        long dueAt = delay == 0 ? 0 : lastSendAt + delay + DUE_MARGIN_MILLIS;
        long untilDue = dueAt - System.currentTimeMillis();
        Thread.sleep(Math.max(untilDue, cutShort ? provider.pool.redeliveryDelay : 0));
        if (sent.isEmpty()) {
            return null;
        }
        Connection connection = provider.reclaim(null);
        try {
            Pool.empty(connection, destinations.lastingQueues(), sent.keySet());
            return null;
        } finally {
            connection.close();
        }
    }
}
