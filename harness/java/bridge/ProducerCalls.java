package jmscheck;

import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.MessageProducer;
import java.util.LinkedHashMap;
import java.util.Map;

/** Calls on producers. */
final class ProducerCalls {
    private ProducerCalls() {}

    static void addTo(Calls calls) {
        calls.query("send", step -> calls.delegate(
                step.call.has("callback") ? "asynchronous send" : "synchronous send", step));
        calls.query("synchronous send", step -> send(new Sending(step)));
        calls.query("configure", step -> calls.delegate(step.call.object("set").onlyKey(), step));
        calls.action("non_persistent", step -> step.producer().setDeliveryMode(
                Sending.deliveryMode((Boolean) setting(step))));
        calls.action("priority",
                step -> step.producer().setPriority(((Long) setting(step)).intValue()));
        calls.action("time_to_live", step -> step.producer().setTimeToLive((Long) setting(step)));
        calls.action("disable_id",
                step -> step.producer().setDisableMessageID((Boolean) setting(step)));
        calls.action("disable_timestamp",
                step -> step.producer().setDisableMessageTimestamp((Boolean) setting(step)));
        calls.query("get-settings", step -> Map.of("settings", settings(step.producer())));
    }

    /** The argument of a {@code configure}. */
    static Object setting(Step step) {
        Fields set = step.call.object("set");
        return set.get(set.onlyKey());
    }

    static Object send(Sending it) throws JMSException {
        if (it.named && it.overrides) {
            it.producer.send(it.destination, it.message, it.mode, it.priority, it.timeToLive);
        } else if (it.named) {
            it.producer.send(it.destination, it.message);
        } else if (it.overrides) {
            it.producer.send(it.message, it.mode, it.priority, it.timeToLive);
        } else {
            it.producer.send(it.message);
        }
        return it.outcome();
    }

    private static Map<String, Object> settings(MessageProducer producer) throws Exception {
        Map<String, Object> settings = new LinkedHashMap<>();
        settings.put("non_persistent", producer.getDeliveryMode() == DeliveryMode.NON_PERSISTENT);
        settings.put("priority", producer.getPriority());
        settings.put("time_to_live", producer.getTimeToLive());
        settings.put("disable_id", producer.getDisableMessageID());
        settings.put("disable_timestamp", producer.getDisableMessageTimestamp());
        settings.put("delivery_delay", Exceptions.unlessLacking(() -> Reflection.call(
                producer, Reflection.method(MessageProducer.class, "getDeliveryDelay"))));
        return settings;
    }
}
