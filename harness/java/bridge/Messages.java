package jmscheck;

import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.TextMessage;
import java.util.LinkedHashMap;
import java.util.Map;

/** The content of messages, on the way out and on the way in. */
final class Messages {
    private static final String TAG = "jmscheck_tag";

    private Messages() {}

    static Message create(Step step) {
        String name = step.call.text("message");
        String tag = step.real.text("tag");
        step.lane.sent.put(tag, name);
        return step.lane.provider.make(step.session(), session -> {
            Message message = session.createTextMessage(name);
            message.setStringProperty(TAG, tag);
            return message;
        });
    }

    static Map<String, Object> describe(Lane lane, Message message) throws JMSException {
        Map<String, Object> delivery = new LinkedHashMap<>();
        String tag = message.getStringProperty(TAG);
        if (tag != null && lane.sent.containsKey(tag)) {
            delivery.put("message", lane.sent.get(tag));
        }
        delivery.put("redelivered", message.getJMSRedelivered());
        Object count = message.getObjectProperty("JMSXDeliveryCount");
        if (count instanceof Integer) {
            delivery.put("count", count);
        }
        // Leaving the text out would say that it is as sent.
        String text = message instanceof TextMessage
                ? ((TextMessage) message).getText()
                : "<not a TextMessage>";
        delivery.put("text", text == null ? "<null>" : text);
        return delivery;
    }
}
