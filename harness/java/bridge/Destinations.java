package jmscheck;

import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import jakarta.jms.Topic;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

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
        Pool pool = step.lane.provider.pool;
        if (realName != null && !objects.containsKey(name)) {
            step.make(it -> add(name, pool != null ? pool.get(isQueue(name), realName)
                    : isQueue(name) ? it.createQueue(realName)
                    : it.createTopic(realName)));
        }
        return Lane.created(objects, name);
    }

    /** Those that are not temporary. */
    List<Queue> lastingQueues() {
        return objects.keySet().stream().filter(name -> name.startsWith("q"))
                .map(name -> (Queue) objects.get(name)).collect(Collectors.toList());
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
