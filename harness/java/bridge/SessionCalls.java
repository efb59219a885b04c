package jmscheck;

import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TemporaryTopic;
import jakarta.jms.Topic;
import java.util.Map;
import java.util.Set;

/** Calls on sessions and their temporary destinations. */
final class SessionCalls {
    interface Subscriber {
        MessageConsumer subscribe(Topic topic, String name) throws JMSException;
    }

    static final Map<String, Integer> MODES = Map.of(
            "auto", Session.AUTO_ACKNOWLEDGE,
            "client", Session.CLIENT_ACKNOWLEDGE,
            "dups-ok", Session.DUPS_OK_ACKNOWLEDGE,
            "transacted", Session.SESSION_TRANSACTED);

    private SessionCalls() {}

    static void addTo(Calls calls) {
        calls.query("get-mode", SessionCalls::getMode);
        calls.query("create-temporary", SessionCalls::createTemporary);
        calls.action("delete", step -> {
            if (Destinations.isQueue(step.call.text("destination"))) {
                ((TemporaryQueue) step.subject.object).delete();
            } else {
                ((TemporaryTopic) step.subject.object).delete();
            }
        });
        calls.action("create-producer", SessionCalls::createProducer);
        calls.action("create-consumer", SessionCalls::createConsumer);
        calls.query("create-durable", step -> calls.delegate(
                step.call.flag("as_consumer") || step.isSimplified()
                        ? "durable consumer"
                        : "durable subscriber",
                step));
        calls.action("durable subscriber", step -> subscribe(step, true, (topic, name) ->
                step.filters()
                        ? step.session().createDurableSubscriber(
                                topic, name, step.selector(), step.call.flag("no_local"))
                        : step.session().createDurableSubscriber(topic, name)));
        calls.action("unsubscribe", step -> {
            String name = step.real.text("subscription");
            step.session().unsubscribe(name);
            step.lane.leftovers.subscriptionsOf(step.subject.link).remove(name);
        });
        calls.action("create-browser", step -> {
            Queue queue = (Queue) step.destination("destination");
            add(step, "browser", step.filters()
                    ? step.session().createBrowser(queue, step.selector())
                    : step.session().createBrowser(queue));
        });
        calls.action("recover", step -> step.session().recover());
        calls.action("commit", step -> step.session().commit());
        calls.action("rollback", step -> step.session().rollback());
    }

    static Handle add(Step step, String key, Object created) {
        return step.lane.addChild(step.call.text(key), step.subject, created);
    }

    static void addProducer(Step step, MessageProducer producer) {
        add(step, "producer", producer).destination = step.destination("destination");
    }

    static void createProducer(Step step) throws JMSException {
        addProducer(step, step.session().createProducer(step.destination("destination")));
    }

    static void createConsumer(Step step) throws JMSException {
        Session session = step.session();
        Destination destination = step.destination("destination");
        Guard.Selecting selecting = selector -> step.call.flag("no_local")
                ? session.createConsumer(destination, selector, true)
                : session.createConsumer(destination, selector);
        Guard.addConsumer(step, () -> step.filters()
                ? selecting.create(step.selector())
                : session.createConsumer(destination), selecting);
    }

    /** Makes a named subscription, for a call that names its consumer or for an invoke. */
    static void subscribe(Step step, boolean durable, Subscriber subscriber) throws JMSException {
        String name = step.real.text("subscription");
        Topic topic = (Topic) step.lane.destinations.get(
                step, step.call.text("topic", "t0"), step.real.text("destination"));
        Set<String> leftovers = step.lane.leftovers.subscriptionsOf(step.subject.link);
        // Where the reply may be lost, even a call that throws may have made it.
        if (durable && step.subject.link.doomed) {
            leftovers.add(name);
        }
        MessageConsumer consumer = subscriber.subscribe(topic, name);
        if (durable) {
            leftovers.add(name);
        }
        if (step.call.has("consumer")) {
            add(step, "consumer", consumer);
        }
    }

    private static Object createTemporary(Step step) throws JMSException {
        String name = step.call.text("destination");
        Destination destination = Destinations.isQueue(name)
                ? step.session().createTemporaryQueue()
                : step.session().createTemporaryTopic();
        add(step, "destination", destination);
        return Map.of("value", Values.spell(step.lane.destinations.add(name, destination)));
    }

    private static Object getMode(Step step) throws JMSException {
        int number = step.session().getAcknowledgeMode();
        for (Map.Entry<String, Integer> mode : MODES.entrySet()) {
            if (mode.getValue() == number) {
                return Map.of("mode", mode.getKey());
            }
        }
        throw Trouble.laneLost("getAcknowledgeMode returned " + number + ", which is no JMS mode");
    }
}
