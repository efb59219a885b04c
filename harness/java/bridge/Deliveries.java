package jmscheck;

import jakarta.jms.BytesMessage;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageEOFException;
import jakarta.jms.ObjectMessage;
import jakarta.jms.StreamMessage;
import jakarta.jms.TextMessage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Enumeration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What a message holds, in the protocol's terms. */
final class Deliveries {
    static final String TAG = Workload.TAG;
    static final String COUNT = "JMSXDeliveryCount";
    /** An enumeration or stream that is this long is taken never to end. */
    static final int ENDLESS = 1_000_000;

    private Deliveries() {}

    /** The send whose tag the message carries, or null. */
    static Fields send(Lane lane, Message message) throws JMSException {
        String tag = message.getStringProperty(TAG);
        return tag == null ? null : lane.sent.get(tag);
    }

    /** The message has been delivered, so a failure to read it is no exception of the call's. */
    static Map<String, Object> describeNew(Step step, Message message) {
        return step.lane.chore(() -> {
            Map<String, Object> delivery = new LinkedHashMap<>();
            try {
                describe(step.lane, message, delivery);
            } catch (Exception e) {
                // Without its tag it could be anybody's, and which classes a client deserialises
                // is a matter of its set-up.
                if (delivery.get("message") == null || Exceptions.isTheBridges(e)
                        || message instanceof ObjectMessage && Exceptions.isUntrustedClass(e)) {
                    throw Trouble.laneLost(
                            "cannot read a received message: " + Exceptions.describe(e));
                }
                // A large body may still have been on its way.
                step.subject.link.suspect = true;
                delivery.remove("content");
                delivery.put("unreadable", Exceptions.describe(e));
            }
            return delivery;
        });
    }

    static Map<String, Object> describe(Lane lane, Message message, Map<String, Object> delivery)
            throws Exception {
        Fields send = send(lane, message);
        delivery.put("message", send == null ? null : send.text("message"));
        delivery.put("redelivered", message.getJMSRedelivered());
        Object count = message.getObjectProperty(COUNT);
        delivery.put("count", count instanceof Integer ? count : null);
        if (send != null && Sending.isDescribed(send)) {
            delivery.put("headers", headers(lane, message));
            delivery.put("content", content(lane, message, send.text("message")));
            return delivery;
        }
        // Leaving the text out would say that it is as sent.
        String text = message instanceof TextMessage
                ? ((TextMessage) message).getText()
                : "<not a TextMessage>";
        delivery.put("text", text == null ? "<null>" : text);
        return delivery;
    }

    static Map<String, Object> headers(Lane lane, Message message) throws Exception {
        Map<String, Object> headers = new LinkedHashMap<>();
        headers.put("destination", lane.destinations.shortName(message.getJMSDestination()));
        headers.put("non_persistent", message.getJMSDeliveryMode() == DeliveryMode.NON_PERSISTENT);
        headers.put("priority", message.getJMSPriority());
        headers.put("id", message.getJMSMessageID());
        headers.put("timestamp", message.getJMSTimestamp());
        headers.put("expiration", message.getJMSExpiration());
        headers.put("delivery_time", Exceptions.unlessLacking(() ->
                Reflection.call(message, Reflection.method(Message.class, "getJMSDeliveryTime"))));
        return headers;
    }

    /** Leaves out the tag. */
    static List<String> propertyNames(Message message) throws JMSException {
        List<String> names = names(message.getPropertyNames());
        names.remove(TAG);
        return names;
    }

    static List<String> names(Enumeration<?> enumeration) {
        List<String> names = new ArrayList<>();
        while (enumeration.hasMoreElements() && names.size() < ENDLESS) {
            names.add(String.valueOf(enumeration.nextElement()));
        }
        return names;
    }

    /** A body as getBody gives it. */
    static Object body(Kind kind, Object value) {
        if (kind == Kind.MAP && value instanceof Map) {
            Map<String, Object> entries = new LinkedHashMap<>();
            ((Map<?, ?>) value).forEach(
                    (name, item) -> entries.put(String.valueOf(name), Values.spell(item)));
            return Map.of("map", entries);
        }
        // No other kind has a single value, so one that it gives anyway shows as an object.
        Kind shown = kind == Kind.TEXT || kind == Kind.BYTES ? kind : Kind.OBJECT;
        return Map.of(shown.toString(), Values.spell(value));
    }

    private static Map<String, Object> content(Lane lane, Message message, String name)
            throws JMSException {
        Map<String, Object> properties = new LinkedHashMap<>();
        for (String property : propertyNames(message)) {
            properties.put(property, Values.spell(message.getObjectProperty(property)));
        }
        Object body = body(message);
        Map<String, Object> content = new LinkedHashMap<>();
        content.put("body", body.equals(body(Kind.TEXT, name)) ? null : body);
        content.put("properties", properties);
        content.put("correlation_id", message.getJMSCorrelationID());
        content.put("type", message.getJMSType());
        content.put("reply_to", lane.destinations.shortName(message.getJMSReplyTo()));
        return content;
    }

    static Object body(Message message) throws JMSException {
        Kind kind = Kind.of(message);
        switch (kind) {
            case TEXT: return body(kind, ((TextMessage) message).getText());
            case OBJECT: return body(kind, ((ObjectMessage) message).getObject());
            case BYTES: return body(kind, bytes((BytesMessage) message));
            case MAP: return body(kind, entries((MapMessage) message));
            case STREAM: return Map.of("stream", items((StreamMessage) message));
            default: return "none";
        }
    }

    private static Map<String, Object> entries(MapMessage message) throws JMSException {
        Map<String, Object> entries = new LinkedHashMap<>();
        for (String name : names(message.getMapNames())) {
            entries.put(name, message.getObject(name));
        }
        return entries;
    }

    /** Leaves the cursor at the start, as does {@link #items}. */
    private static byte[] bytes(BytesMessage message) throws JMSException {
        byte[] bytes = new byte[Math.toIntExact(message.getBodyLength())];
        int length = bytes.length == 0 ? 0 : message.readBytes(bytes);
        message.reset();
        return length == bytes.length ? bytes : Arrays.copyOf(bytes, Math.max(length, 0));
    }

    private static List<String> items(StreamMessage message) throws JMSException {
        List<String> items = new ArrayList<>();
        try {
            while (items.size() < ENDLESS) {
                items.add(Values.spell(message.readObject()));
            }
        } catch (MessageEOFException end) {
            message.reset();
        }
        return items;
    }
}
