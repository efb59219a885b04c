package jmscheck;

import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import jakarta.jms.Topic;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A lane's queues and topics. All its connections use the same object for each. */
final class Destinations {
    private final Map<String, Destination> objects = new ConcurrentHashMap<>();
    /** Short names, by the provider's own name. */
    private final Map<String, String> queues = new ConcurrentHashMap<>();
    private final Map<String, String> topics = new ConcurrentHashMap<>();

    /** Goes by the short name, because one class may be both a queue and a topic. */
    static boolean isQueue(String name) {
        return name.startsWith("q") || name.startsWith("tq");
    }

    /** A temporary destination has no real name, and must have been added. */
    Destination get(Step step, String name, String realName) {
        if (realName != null && !objects.containsKey(name)) {
            step.make(it -> add(
                    name, isQueue(name) ? it.createQueue(realName) : it.createTopic(realName)));
        }
        return Lane.created(objects, name);
    }

    /** Returns the provider's name for it. */
    String add(String name, Destination destination) throws JMSException {
        String own = isQueue(name)
                ? ((Queue) destination).getQueueName()
                : ((Topic) destination).getTopicName();
        (isQueue(name) ? queues : topics).put(String.valueOf(own), name);
        objects.put(name, destination);
        return own;
    }

    /** Null unless it has the kind and name of one of the lane's. */
    String shortName(Destination destination) throws JMSException {
        String name = destination instanceof Queue
                ? queues.get(String.valueOf(((Queue) destination).getQueueName()))
                : null;
        return name == null && destination instanceof Topic
                ? topics.get(String.valueOf(((Topic) destination).getTopicName()))
                : name;
    }
}
