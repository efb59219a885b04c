package jmscheck;

import jakarta.jms.BytesMessage;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.ObjectMessage;
import jakarta.jms.Session;
import jakarta.jms.StreamMessage;
import jakarta.jms.TextMessage;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What a send puts in its message. */
final class Content {
    final Kind kind;
    /** A value, or a map or list of them. */
    final Object body;
    final Map<String, Object> properties;
    final String correlationId;
    final String type;
    final Destination replyTo;

    /** The keys are those of the content in the call, and of its reply-to in the real names. */
    Content(Step step, String key, String replyKey) {
        Fields content = step.call.objectOrEmpty(key);
        if (!content.has("body")) {
            kind = Kind.TEXT;
            body = step.call.text("message");
        } else if (content.get("body").equals("none")) {
            kind = Kind.NONE;
            body = null;
        } else {
            String word = content.object("body").onlyKey();
            kind = Kind.named(word);
            body = parse(content.object("body").get(word));
        }
        properties = parseAll(content.has("properties") ? content.get("properties") : Map.of());
        correlationId = content.text("correlation_id", null);
        type = content.text("type", null);
        replyTo = content.has("reply_to")
                ? step.lane.destinations.get(
                        step, content.text("reply_to"), step.real.text(replyKey, null))
                : null;
    }

    private static Object parse(Object json) {
        if (json instanceof Map) {
            return parseAll(json);
        }
        return json instanceof List
                ? ((List<?>) json).stream().map(Content::parse).toArray()
                : Values.parse((String) json);
    }

    private static Map<String, Object> parseAll(Object json) {
        Map<String, Object> values = new LinkedHashMap<>();
        ((Map<?, ?>) json).forEach((name, value) -> values.put((String) name, parse(value)));
        return values;
    }

    /** The body of a map message. */
    Map<String, Object> entries() {
        Map<String, Object> entries = new LinkedHashMap<>();
        ((Map<?, ?>) body).forEach((name, value) -> entries.put((String) name, value));
        return entries;
    }

    /** Where a factory method takes the body, that is used. */
    Message create(Session session) throws Exception {
        if (body != null && kind == Kind.TEXT) {
            return stamp(session.createTextMessage((String) body));
        } else if (body != null && kind == Kind.OBJECT) {
            return stamp(session.createObjectMessage((Serializable) body));
        }
        return fill(kind.create(session));
    }

    Message fill(Message message) throws Exception {
        writeBody(message);
        return stamp(message);
    }

    private Message stamp(Message message) throws Exception {
        for (Map.Entry<String, Object> property : properties.entrySet()) {
            Object value = property.getValue();
            MessageCalls.setProperty(message, property.getKey(), Type.of(value), value);
        }
        if (correlationId != null) {
            message.setJMSCorrelationID(correlationId);
        }
        if (type != null) {
            message.setJMSType(type);
        }
        if (replyTo != null) {
            message.setJMSReplyTo(replyTo);
        }
        return message;
    }

    private void writeBody(Message message) throws JMSException {
        if (body == null) {
            return;
        } else if (kind == Kind.TEXT) {
            ((TextMessage) message).setText((String) body);
        } else if (kind == Kind.BYTES) {
            ((BytesMessage) message).writeBytes((byte[]) body);
        } else if (kind == Kind.OBJECT) {
            ((ObjectMessage) message).setObject((Serializable) body);
        } else if (kind == Kind.MAP) {
            for (Map.Entry<String, Object> entry : entries().entrySet()) {
                ((MapMessage) message).setObject(entry.getKey(), entry.getValue());
            }
        } else {
            for (Object item : (Object[]) body) {
                ((StreamMessage) message).writeObject(item);
            }
        }
    }
}
