package jmscheck;

import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSContext;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A connection of the simplified API: the contexts that share it. */
final class Contexts extends Link {
    private final Provider provider;
    private final ConnectionFactory factory;
    private final List<JMSContext> all = new CopyOnWriteArrayList<>();
    private final List<JMSContext> open = new CopyOnWriteArrayList<>();

    Contexts(Step step, ConnectionFactory factory) {
        super(step, null);
        provider = step.lane.provider;
        this.factory = factory;
    }

    /** With a null mode, the context has the default one. */
    JMSContext create(Integer mode) {
        JMSContext context;
        if (!all.isEmpty()) {
            context = oldest().createContext(mode == null ? JMSContext.AUTO_ACKNOWLEDGE : mode);
        } else if (closed || doomed) {
            throw new Unsupported("the connection ended before it had a JMSContext");
        } else {
            context = createFirst(mode);
        }
        all.add(context);
        open.add(context);
        return context;
    }

    /** A context with a connection of its own. */
    JMSContext createFirst(Integer mode) {
        if (provider.user == null) {
            return mode == null ? factory.createContext() : factory.createContext(mode);
        }
        return mode == null
                ? factory.createContext(provider.user, provider.password)
                : factory.createContext(provider.user, provider.password, mode);
    }

    /** The oldest open context, or a closed one to answer for the connection if all are. */
    private JMSContext oldest() {
        return open.stream().findFirst().or(() -> all.stream().findFirst())
                .orElseThrow(() -> new Unsupported("the connection has no JMSContext yet"));
    }

    @Override
    Connection connection() {
        return View.of(Connection.class, JMSContext.class, oldest());
    }

    void close(JMSContext context) {
        context.close();
        open.remove(context);
        if (open.isEmpty()) {
            closed = true;
        }
    }

    @Override
    void close() {
        closed = true;
        RuntimeException failure = null;
        for (JMSContext context : all) {
            try {
                close(context);
            } catch (RuntimeException e) {
                // A broken connection is closed as far as it can be, and any other as it was left.
                if (!doomed) {
                    throw e;
                }
                failure = e;
            }
        }
        if (failure != null) {
            throw failure;
        }
    }

    @Override
    void discard() {
        closed = true;
        open.forEach(context -> Exceptions.ignoring(context::close));
    }

    /** One more context could change when the connection closes, so it is the last resort. */
    @Override
    void probe() {
        if (isReported()) {
            oldest().createContext(JMSContext.AUTO_ACKNOWLEDGE).close();
        } else {
            provider.check();
        }
    }
}
