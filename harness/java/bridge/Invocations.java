package jmscheck;

import jakarta.jms.ConnectionConsumer;
import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.ServerSessionPool;
import jakarta.jms.Topic;

/** The methods that {@code invoke} names, called with harmless valid arguments. */
final class Invocations {
    interface Consumption {
        ConnectionConsumer create(Topic topic, String name) throws JMSException;
    }

    static final ServerSessionPool NO_POOL = () -> {
        throw new JMSException("this pool is empty");
    };

    private Invocations() {}

    static void addTo(Calls calls) {
        calls.query("invoke", step -> calls.delegate(step.call.text("method"), step));

        calls.action("getClientID", step -> step.connection().getClientID());
        calls.action("getMetaData", step -> step.connection().getMetaData());
        calls.action("getExceptionListener", step -> step.connection().getExceptionListener());
        calls.action("setExceptionListener", step -> step.connection().setExceptionListener(null));
        calls.action("createDurableConnectionConsumer", step -> consume(step, (topic, name) ->
                step.connection().createDurableConnectionConsumer(topic, name, null, NO_POOL, 1)));

        calls.action("getTransacted", step -> step.session().getTransacted());
        calls.action("createMessage", step -> step.session().createMessage());
        calls.action("createTextMessage", step -> step.session().createTextMessage());
        calls.action("createBytesMessage", step -> step.session().createBytesMessage());
        calls.action("createMapMessage", step -> step.session().createMapMessage());
        calls.action("createStreamMessage", step -> step.session().createStreamMessage());
        calls.action("createObjectMessage", step -> step.session().createObjectMessage());
        calls.action("createQueue", step -> step.session().createQueue(ownName(step, true)));
        calls.action("createTopic", step -> step.session().createTopic(ownName(step, false)));
        calls.action("createTemporaryQueue", step -> step.session().createTemporaryQueue());
        calls.action("createTemporaryTopic", step -> step.session().createTemporaryTopic());
        calls.action("createBrowser", step -> step.session().createBrowser(
                (Queue) step.lane.destinations.get(step, "q0", step.real.text("destination"))));
        calls.query("createDurableSubscriber", step -> calls.delegate("create-durable", step));

        calls.action("getDestination", step -> step.producer().getDestination());
        calls.action("getDeliveryMode", step -> step.producer().getDeliveryMode());
        calls.action("setDeliveryMode",
                step -> step.producer().setDeliveryMode(DeliveryMode.PERSISTENT));
        calls.action("getPriority", step -> step.producer().getPriority());
        calls.action("setPriority", step -> step.producer().setPriority(Message.DEFAULT_PRIORITY));
        calls.action("getTimeToLive", step -> step.producer().getTimeToLive());
        calls.action("setTimeToLive",
                step -> step.producer().setTimeToLive(Message.DEFAULT_TIME_TO_LIVE));
        calls.action("getDisableMessageID", step -> step.producer().getDisableMessageID());
        calls.action("setDisableMessageID", step -> step.producer().setDisableMessageID(false));
        calls.action("getDisableMessageTimestamp",
                step -> step.producer().getDisableMessageTimestamp());
        calls.action("setDisableMessageTimestamp",
                step -> step.producer().setDisableMessageTimestamp(false));

        calls.action("getMessageSelector", step -> step.consumer().getMessageSelector());
        calls.action("getMessageListener", step -> step.consumer().getMessageListener());
        calls.action("setMessageListener", step -> step.consumer().setMessageListener(null));
    }

    static void consume(Step step, Consumption consumption) throws JMSException {
        String name = step.real.text("subscription");
        Topic topic = (Topic) step.lane.destinations.get(step, "t0", step.real.text("destination"));
        ConnectionConsumer consumer = consumption.create(topic, name);
        step.lane.leftovers.subscriptionsOf(step.subject.link).add(name);
        Exceptions.ignoring(() -> consumer.close());
    }

    /** A pool's name may be one in JNDI, and a call with that could create a destination. */
    private static String ownName(Step step, boolean isQueue) throws JMSException {
        String name = step.real.text("destination");
        Pool pool = step.lane.provider.pool;
        if (pool == null) {
            return name;
        }
        Destination found = pool.get(isQueue, name);
        return isQueue ? ((Queue) found).getQueueName() : ((Topic) found).getTopicName();
    }
}
