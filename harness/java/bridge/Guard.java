package jmscheck;

import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.TemporaryQueue;

/** Keeps a consumer on a pool's queue from taking foreign messages, as far as the trace allows. */
final class Guard {
    interface Plain {
        MessageConsumer create() throws JMSException;
    }

    interface Selecting {
        MessageConsumer create(String selector) throws JMSException;
    }

    private static final int PROBE_MILLIS = 3000;

    /** The pool's name for the queue. */
    final String name;
    final Queue queue;
    /** Whether the consumer has a selector that the trace did not ask for. */
    final boolean selects;
    /** Whether its session acknowledges whatever it receives. */
    final boolean acknowledges;

    private Guard(Step step, boolean selects) {
        name = step.real.text("destination");
        queue = (Queue) step.destination("destination");
        this.selects = selects;
        acknowledges = acknowledges(step.session());
    }

    static String selector(String tagPrefix) {
        return Deliveries.TAG + " LIKE '" + tagPrefix + "%'";
    }

    /** False if the provider is seen to get that selector wrong, which would pass for a loss. */
    static boolean works(Session session) {
        try {
            TemporaryQueue queue = session.createTemporaryQueue();
            try {
                Message message = session.createMessage();
                message.setStringProperty(Deliveries.TAG, "jmscheck_0_0_m1");
                MessageProducer producer = session.createProducer(queue);
                producer.send(message);
                producer.close();
                MessageConsumer consumer =
                        session.createConsumer(queue, selector("jmscheck_0_0_m"));
                boolean arrived = consumer.receive(PROBE_MILLIS) != null;
                consumer.close();
                return arrived;
            } finally {
                Exceptions.ignoring(queue::delete);
            }
        } catch (JMSException | RuntimeException forbidden) {
            // Cleaning up relies on the same selector.
            return true;
        }
    }

    /** Creates the step's consumer: as the trace asks, or with a selector if it asks for none. */
    static void addConsumer(Step step, Plain asked, Selecting selecting) throws JMSException {
        if (!step.real.has("tag_prefix")) {
            SessionCalls.add(step, "consumer", asked.create());
            return;
        }
        MessageConsumer consumer = null;
        // Joined to the trace's own selector, it would change what the provider has to parse.
        if (step.selector() == null && step.lane.provider.pool.selects) {
            try {
                consumer = selecting.create(selector(step.real.text("tag_prefix")));
            } catch (JMSException | RuntimeException refused) {
                // Only the call that the trace asked for may be judged to have thrown.
                consumer = null;
            }
        }
        boolean selects = consumer != null;
        if (!selects) {
            step.lane.chore(() -> look(step));
            consumer = asked.create();
        }
        SessionCalls.add(step, "consumer", consumer).guard = new Guard(step, selects);
    }

    /** Throws trouble if a foreign message waits on the queue. */
    private static Void look(Step step) {
        Provider provider = step.lane.provider;
        if (provider.presetId != null) {
            return null;
        }
        Connection connection = null;
        try {
            connection = provider.reclaim(null);
            connection.start();
            Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
            Queue queue = (Queue) step.destination("destination");
            Pool.holdsOwn(session, queue, step.lane.sent.keySet());
            return null;
        } catch (Trouble foreign) {
            throw Trouble.unavailable(foreign.getMessage());
        } catch (JMSException | RuntimeException e) {
            // If the broker has gone, the call itself will show it.
            return null;
        } finally {
            if (connection != null) {
                Exceptions.ignoring(connection::close);
            }
        }
    }

    /** Called once getMessageSelector has returned. */
    static void admitSelector(Handle consumer) {
        if (consumer.guard != null && consumer.guard.selects) {
            throw new Unsupported("on a pool's queue, a selector keeps foreign messages away");
        }
    }

    /** Called before receiveBody, which gives no message to recognise or to put back. */
    static void admitBody(Handle consumer) {
        if (consumer.guard != null && !consumer.guard.selects) {
            throw new Unsupported("on a pool's queue, this consumer could take a foreign message");
        }
    }

    private static boolean acknowledges(Session session) {
        try {
            int mode = session.getAcknowledgeMode();
            return mode == Session.AUTO_ACKNOWLEDGE || mode == Session.DUPS_OK_ACKNOWLEDGE;
        } catch (JMSException | RuntimeException e) {
            return false;
        }
    }
}
