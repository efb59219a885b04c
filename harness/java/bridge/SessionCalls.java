package jmscheck;

import jakarta.jms.JMSException;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.util.Map;

/** Calls on sessions. */
final class SessionCalls {
    static final Map<String, Integer> MODES = Map.of(
            "auto", Session.AUTO_ACKNOWLEDGE,
            "client", Session.CLIENT_ACKNOWLEDGE,
            "dups-ok", Session.DUPS_OK_ACKNOWLEDGE,
            "transacted", Session.SESSION_TRANSACTED);

    private SessionCalls() {}

    static void addTo(Calls calls) {
        calls.query("get-mode", SessionCalls::getMode);
        calls.action("create-producer", step -> add(step, "producer",
                step.session().createProducer(step.destination("destination"))));
        calls.action("create-consumer", step -> add(step, "consumer",
                step.session().createConsumer(step.destination("destination"))));
        calls.action("create-durable", step -> {
            String name = step.real.text("subscription");
            Topic topic = (Topic) step.destination("topic");
            add(step, "consumer", step.session().createDurableSubscriber(topic, name));
            step.lane.subscriptionsOf(step.subject.link).add(name);
        });
        calls.action("unsubscribe", step -> {
            String name = step.real.text("subscription");
            step.session().unsubscribe(name);
            step.lane.subscriptionsOf(step.subject.link).remove(name);
        });
        calls.action("recover", step -> step.session().recover());
        calls.action("commit", step -> step.session().commit());
        calls.action("rollback", step -> step.session().rollback());
    }

    private static void add(Step step, String key, Object created) {
        step.lane.addChild(step.call.text(key), step.subject, created);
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
