package jmscheck;

import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Enumeration;
import java.util.Map;

/** Calls on message objects. */
final class MessageCalls {
    static final Map<String, Class<?>> BODY_CLASSES = Map.of(
            "string", String.class,
            "bytes", byte[].class,
            "map", Map.class,
            "integer", Integer.class,
            "serializable", Serializable.class,
            "object", Object.class);

    private static final Map<String, Map.Entry<String, Class<?>>> HEADERS = Map.of(
            "correlation-id", Map.entry("JMSCorrelationID", String.class),
            "type", Map.entry("JMSType", String.class),
            "priority", Map.entry("JMSPriority", int.class),
            "delivery-mode", Map.entry("JMSDeliveryMode", int.class),
            "timestamp", Map.entry("JMSTimestamp", long.class),
            "expiration", Map.entry("JMSExpiration", long.class),
            "delivery-time", Map.entry("JMSDeliveryTime", long.class),
            "redelivered", Map.entry("JMSRedelivered", boolean.class),
            "correlation-id-bytes", Map.entry("JMSCorrelationIDAsBytes", byte[].class),
            "message-id", Map.entry("JMSMessageID", String.class));

    private final Step step;
    private final Fields access;
    private final Message message;
    private final Kind kind;
    private final String name;

    private MessageCalls(Step step) {
        this.step = step;
        access = step.call.object("do");
        message = Lane.created(step.lane.drafts, step.call.text("draft"));
        kind = Kind.of(message);
        name = access.text("name", null);
    }

    static void addTo(Calls calls) {
        calls.action("create-message", step -> step.lane.drafts.put(step.call.text("draft"),
                Kind.named(step.call.text("kind")).create(step.session())));
        calls.query("access", step -> new MessageCalls(step).access());
    }

    static void setProperty(Message message, String name, Type type, Object value)
            throws Exception {
        Type setter = type.forProperty();
        Reflection.call(message, Reflection.method(Message.class,
                "set" + setter.word + "Property", String.class, setter.parameter), name, value);
    }

    private Object access() throws Exception {
        String method = access.text("method");
        step.optional = access.has("class") || access.text("header", "").equals("delivery-time");
        if (method.equals("write-range")) {
            return writeRange();
        } else if (access.has("value")) {
            Object value = Values.parse(access.text("value"));
            set(method, access.flag("as_object") ? Type.OBJECT : Type.of(value), value);
            Values.scribbleOn(value);
            return "ok";
        }
        Type type = Type.named(access.text("as", "object"));
        switch (method) {
            case "get-property": return value(callWithName("get" + type.word + "Property"));
            case "property-exists": return value(message.propertyExists(name));
            case "property-names": return Map.of("names", Deliveries.propertyNames(message));
            case "get-header": return value(call("get" + header().getKey()));
            case "get-payload": return value(call(kind == Kind.TEXT ? "getText" : "getObject"));
            case "get-item": return value(callWithName("get" + type.word));
            case "item-exists": return value(callWithName("itemExists"));
            case "map-names":
                return Map.of("names", Deliveries.names((Enumeration<?>) call("getMapNames")));
            case "read-next": return value(call("read" + streamWord(type)));
            case "read-unsigned": return value(call("readUnsigned" + type.word));
            case "read-bytes": return readBytes();
            case "body-length": return value(call("getBodyLength"));
            case "get-body": return body(callWithClass("getBody"));
            case "is-body-assignable-to": return value(callWithClass("isBodyAssignableTo"));
            case "clear-properties": return ok(call("clearProperties"));
            case "clear-body": return ok(call("clearBody"));
            case "reset": return ok(call("reset"));
            default: throw new Unsupported("the bridge has no " + method);
        }
    }

    private void set(String method, Type type, Object value) throws Exception {
        switch (method) {
            case "set-property":
                setProperty(message, name, type, value);
                break;
            case "set-header":
                call("set" + header().getKey(), header().getValue(), value);
                break;
            case "set-payload":
                if (kind == Kind.TEXT) {
                    call("setText", String.class, value);
                } else {
                    call("setObject", Serializable.class, value);
                }
                break;
            case "set-item":
                Reflection.call(message, Reflection.method(
                        kind.face, "set" + type.word, String.class, type.parameter), name, value);
                break;
            case "write":
                call("write" + streamWord(type), type.parameter, value);
                break;
            default:
                throw new Unsupported("the bridge has no " + method);
        }
    }

    private Object writeRange() throws Exception {
        byte[] part = (byte[]) Values.parse(access.text("value"));
        int offset = (int) access.number("offset");
        byte[] array = new byte[offset + part.length + 1];
        System.arraycopy(part, 0, array, offset, part.length);
        if (name != null) {
            ((MapMessage) message).setBytes(name, array, offset, part.length);
        } else {
            Reflection.call(message,
                    Reflection.method(kind.face, "writeBytes", byte[].class, int.class, int.class),
                    array, offset, part.length);
        }
        Values.scribbleOn(array);
        return "ok";
    }

    private Object readBytes() throws Exception {
        byte[] buffer = new byte[Math.toIntExact(access.number("buffer"))];
        int count = (Integer) (access.has("length")
                ? Reflection.call(message,
                        Reflection.method(kind.face, "readBytes", byte[].class, int.class),
                        buffer, (int) access.number("length"))
                : call("readBytes", byte[].class, buffer));
        return value(count < 0 ? (Object) count : Arrays.copyOf(buffer, count));
    }

    private Map.Entry<String, Class<?>> header() {
        return HEADERS.get(access.text("header"));
    }

    private String streamWord(Type type) {
        return kind == Kind.BYTES && type == Type.STRING ? "UTF" : type.word;
    }

    private Object call(String method) throws Exception {
        return Reflection.call(message, Reflection.method(kind.face, method));
    }

    private Object call(String method, Class<?> parameter, Object argument) throws Exception {
        return Reflection.call(message, Reflection.method(kind.face, method, parameter), argument);
    }

    private Object callWithName(String method) throws Exception {
        return call(method, String.class, name);
    }

    private Object callWithClass(String method) throws Exception {
        return call(method, Class.class, BODY_CLASSES.get(access.text("class")));
    }

    private static Object ok(Object nothing) {
        return "ok";
    }

    private static Object value(Object value) {
        Object outcome = Map.of("value", Values.spell(value));
        Values.scribbleOn(value);
        return outcome;
    }

    private Object body(Object value) {
        Object outcome = value == null ? "nothing" : Map.of("body", Deliveries.body(kind, value));
        Values.scribbleOn(value);
        return outcome;
    }
}
