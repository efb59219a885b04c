package jmscheck;

import jakarta.jms.Connection;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.Queue;
import jakarta.jms.QueueBrowser;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.util.Collection;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** Existing destinations, which lanes use in turn and so must find and leave empty. */
final class Pool {
    private static final int SWEEPS = 25;
    private static final int RECEIVE_MILLIS = 200;

    /** How long a message that was handed back may stay out of sight. */
    final long redeliveryDelay;
    /** Whether consumers may be given a selector on their lane's tags. */
    final boolean selects;
    private final Map<String, Queue> queues = new HashMap<>();
    private final Map<String, Topic> topics = new HashMap<>();

    /** Finds each destination, by JNDI unless that is null, and consumes nothing. */
    Pool(Fields pool, Factories jndi, Session session) {
        redeliveryDelay = pool.number("redelivery_delay");
        Map<String, String> seen = new HashMap<>();
        for (String name : pool.texts("queues")) {
            check("queue", name, () -> {
                Queue queue =
                        (Queue) (jndi == null ? session.createQueue(name) : jndi.lookUp(name));
                refuseAlias(seen.put("queue " + queue.getQueueName(), name), name);
                holdsOwn(session, queue, Set.of());
                queues.put(name, queue);
            });
        }
        for (String name : pool.texts("topics")) {
            check("topic", name, () -> {
                Topic topic =
                        (Topic) (jndi == null ? session.createTopic(name) : jndi.lookUp(name));
                refuseAlias(seen.put("topic " + topic.getTopicName(), name), name);
                session.createConsumer(topic).close();
                topics.put(name, topic);
            });
        }
        selects = Guard.works(session);
    }

    Destination get(boolean isQueue, String name) {
        return isQueue ? Lane.created(queues, name) : Lane.created(topics, name);
    }

    /** Removes the messages that carry these tags, of which there is at least one, and no other. */
    static void empty(Connection connection, Collection<Queue> queues, Set<String> tags)
            throws JMSException {
        String tag = tags.iterator().next();
        String selector = Guard.selector(tag.substring(0, tag.lastIndexOf('m') + 1));
        Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
        connection.start();
        Trouble first = null;
        for (Queue queue : queues) {
            try {
                empty(session, queue, tags, selector);
            } catch (Trouble trouble) {
                // Whatever stopped it, the lane's own messages must still go.
                consume(session, queue, selector);
                first = first == null ? trouble : first;
            }
        }
        if (first != null) {
            throw first;
        }
    }

    private static void empty(Session session, Queue queue, Set<String> tags, String selector)
            throws JMSException {
        for (int sweeps = 0; holdsOwn(session, queue, tags); sweeps++) {
            if (sweeps == SWEEPS) {
                throw Trouble.unavailable("the pool's queue " + queue.getQueueName()
                        + " shows messages of this run that cannot be received; purge it");
            }
            consume(session, queue, selector);
        }
    }

    private static void consume(Session session, Queue queue, String selector) throws JMSException {
        MessageConsumer consumer = session.createConsumer(queue, selector);
        while (consumer.receive(RECEIVE_MILLIS) != null) {
            continue;
        }
        consumer.close();
    }

    /** Throws trouble at a message without one of the tags. */
    static boolean holdsOwn(Session session, Queue queue, Set<String> tags)
            throws JMSException {
        QueueBrowser browser = session.createBrowser(queue);
        try {
            boolean holds = false;
            for (Enumeration<?> all = browser.getEnumeration(); all.hasMoreElements(); ) {
                Message message = (Message) all.nextElement();
                String tag = message == null ? null : message.getStringProperty(Deliveries.TAG);
                // A browser may show an expired message of ours, which nobody can receive.
                if (message == null || tag != null && hasExpired(message)) {
                    continue;
                }
                if (tag == null || !tags.contains(tag)) {
                    String what = tag == null ? "foreign messages" : "another trace's messages";
                    throw Trouble.badInput("the pool's queue " + queue.getQueueName() + " holds "
                            + what + ", which were left alone; purge it or take it out of [pool]");
                }
                holds = true;
            }
            return holds;
        } finally {
            browser.close();
        }
    }

    private static boolean hasExpired(Message message) throws JMSException {
        long expiration = message.getJMSExpiration();
        return expiration > 0 && expiration < System.currentTimeMillis();
    }

    private static void refuseAlias(String earlier, String name) {
        if (earlier != null) {
            throw Trouble.badInput(
                    "`" + earlier + "` and `" + name + "` of [pool] are the same destination");
        }
    }

    private static void check(String kind, String name, Exceptions.Attempt attempt) {
        try {
            attempt.run();
        } catch (Trouble trouble) {
            throw trouble;
        } catch (Exception e) {
            throw Trouble.badInput("cannot read the " + kind + " `" + name + "`; create it, allow"
                    + " the user to read it, or correct [pool]: " + Exceptions.describe(e));
        }
    }
}
