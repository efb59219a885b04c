package jmscheck;

import jakarta.jms.ConnectionMetaData;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.QueueBrowser;
import jakarta.jms.QueueReceiver;
import jakarta.jms.QueueSender;
import jakarta.jms.TopicPublisher;
import jakarta.jms.TopicSubscriber;
import java.util.LinkedHashMap;
import java.util.Map;

/** The getters that {@code get} names. */
final class Getters {
    private Getters() {}

    static void addTo(Calls calls) {
        calls.query("get", step -> {
            step.optional = false;
            return calls.delegate("get " + step.call.text("attribute"), step);
        });
        calls.query("get meta-data", step -> metaData(step.connection().getMetaData()));
        add(calls, "client-id", Getters::clientId);
        add(calls, "exception-listener", step -> {
            Link link = step.subject.link;
            step.connection().setExceptionListener(link.listener);
            return step.connection().getExceptionListener() == link.listener;
        });
        add(calls, "transacted", step -> step.session().getTransacted());
        add(calls, "destination", step -> named(step, destination(step)));
        add(calls, "no-local", step -> ((TopicSubscriber) step.consumer()).getNoLocal());
        add(calls, "selector", step -> ((QueueBrowser) step.subject.object).getMessageSelector());
        add(calls, "message-listener", step -> step.consumer().getMessageListener() != null);
    }

    static void add(Calls calls, String attribute, Calls.Query getter) {
        calls.query("get " + attribute, step -> Map.of("value", Values.spell(getter.make(step))));
    }

    /** The lane's name for it, or else the object itself. */
    static Object named(Step step, Destination destination) throws JMSException {
        String name = step.lane.destinations.shortName(destination);
        return name == null ? destination : name;
    }

    private static Object clientId(Step step) throws JMSException {
        Link link = step.subject.link;
        String id = step.connection().getClientID();
        return id != null && id.equals(link.clientId) ? link.clientIdName : id;
    }

    private static Destination destination(Step step) throws JMSException {
        String name = step.call.text("object");
        boolean queues = step.api().equals("queue");
        if (name.startsWith("b")) {
            return ((QueueBrowser) step.subject.object).getQueue();
        } else if (name.startsWith("c")) {
            return queues
                    ? ((QueueReceiver) step.consumer()).getQueue()
                    : ((TopicSubscriber) step.consumer()).getTopic();
        } else if (queues) {
            return ((QueueSender) step.producer()).getQueue();
        }
        return step.api().equals("topic")
                ? ((TopicPublisher) step.producer()).getTopic()
                : step.producer().getDestination();
    }

    private static Object metaData(ConnectionMetaData data) throws JMSException {
        Map<String, Object> fields = new LinkedHashMap<>();
        if (data != null) {
            fields.put("jms_version", data.getJMSVersion());
            fields.put("jms_major", data.getJMSMajorVersion());
            fields.put("jms_minor", data.getJMSMinorVersion());
            fields.put("provider", data.getJMSProviderName());
            fields.put("provider_version", data.getProviderVersion());
            fields.put("provider_major", data.getProviderMajorVersion());
            fields.put("provider_minor", data.getProviderMinorVersion());
            var names = data.getJMSXPropertyNames();
            fields.put("jmsx_names", names == null ? null : Deliveries.names(names));
        }
        return Map.of("meta-data", fields);
    }
}
