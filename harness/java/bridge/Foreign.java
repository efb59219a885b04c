package jmscheck;

import jakarta.jms.BytesMessage;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageEOFException;
import jakarta.jms.MessageFormatException;
import jakarta.jms.MessageNotReadableException;
import jakarta.jms.MessageNotWriteableException;
import jakarta.jms.ObjectMessage;
import jakarta.jms.StreamMessage;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

// Reproducers hold a copy of this class, so it may use no other class of the bridge.

/** A message that belongs to no provider. It goes by methods' names, to serve any release of JMS. */
final class Foreign implements InvocationHandler {
    /** Each of these can be read as those to its right. */
    private static final List<List<String>> WIDENINGS =
            List.of(List.of("Byte", "Short", "Int", "Long"), List.of("Float", "Double"));

    private final Class<?> face;
    private final Map<String, Object> headers = new LinkedHashMap<>(Map.of(
            "DeliveryMode", DeliveryMode.PERSISTENT, "Priority", Message.DEFAULT_PRIORITY,
            "Timestamp", 0L, "Expiration", 0L, "DeliveryTime", 0L, "Redelivered", false));
    private final Map<String, Object> properties = new LinkedHashMap<>();

    private String text;
    private final Map<String, Object> entries = new LinkedHashMap<>();
    private final List<Object> fields = new ArrayList<>();
    /** The body of a bytes message, or the serialised object of an object message. */
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private boolean reading;
    /** Those bytes, while they are read. */
    private byte[] snapshot;
    /** The next byte or field. */
    private int position;
    /** How much of that field readBytes has given, or -1 if it has not begun. */
    private int given = -1;

    private Foreign(Class<?> face) {
        this.face = face;
    }

    static <M extends Message> M create(Class<M> face) {
        Class<?>[] faces = {face};
        return face.cast(Proxy.newProxyInstance(face.getClassLoader(), faces, new Foreign(face)));
    }

    @Override
    public synchronized Object invoke(Object self, Method method, Object[] arguments)
            throws JMSException {
        String name = method.getName();
        try {
            switch (name) {
                case "equals": return self == arguments[0];
                case "hashCode": return System.identityHashCode(self);
                case "toString": return "a foreign " + face.getSimpleName();
                case "acknowledge": return null;
                case "clearBody": return clearBody();
                case "reset": return reset();
                case "getBody": return body((Class<?>) arguments[0]);
                case "isBodyAssignableTo": return isAssignable((Class<?>) arguments[0]);
                default: break;
            }
            if (name.startsWith("JMS", 3)) {
                return header(name.substring(6), arguments);
            } else if (method.getDeclaringClass() == Message.class) {
                return named(properties, name.replace("Property", ""), arguments);
            } else if (face == MapMessage.class) {
                return named(entries, name, arguments);
            } else if (face == StreamMessage.class || face == BytesMessage.class) {
                return streamed(name, arguments);
            }
            return arguments == null ? body(Object.class) : setPayload(arguments[0]);
        } catch (EOFException e) {
            throw new MessageEOFException("the body has ended");
        } catch (IOException | ClassNotFoundException e) {
            throw new MessageFormatException(e.toString());
        }
    }

    private Object header(String name, Object[] arguments) {
        if (name.equals("CorrelationIDAsBytes")) {
            String id = (String) headers.get("CorrelationID");
            if (arguments == null) {
                return id == null ? null : id.getBytes(StandardCharsets.ISO_8859_1);
            }
            byte[] raw = (byte[]) arguments[0];
            id = raw == null ? null : new String(raw, StandardCharsets.ISO_8859_1);
            return headers.put("CorrelationID", id);
        }
        return arguments == null ? headers.get(name) : headers.put(name, arguments[0]);
    }

    /** A call on the properties, or on the entries of a map message. */
    private Object named(Map<String, Object> values, String call, Object[] arguments)
            throws JMSException {
        if (call.endsWith("Names")) {
            return Collections.enumeration(new ArrayList<>(values.keySet()));
        } else if (call.equals("clearProperties")) {
            values.clear();
            return null;
        }
        String name = (String) arguments[0];
        if (call.endsWith("Exists")) {
            return values.containsKey(name);
        } else if (call.startsWith("get")) {
            return convert(values.get(name), call.substring(3));
        } else if (name == null || name.isEmpty()) {
            throw new IllegalArgumentException("a name is needed");
        }
        Object value = valueIn(Arrays.copyOfRange(arguments, 1, arguments.length));
        if (values == properties && (value instanceof Character || value instanceof byte[])) {
            throw new MessageFormatException("a property cannot be of the type " + typeOf(value));
        }
        return values.put(name, value);
    }

    /** A read or write of a bytes or stream message. */
    private Object streamed(String call, Object[] arguments) throws JMSException, IOException {
        if (call.startsWith("write")) {
            if (reading) {
                throw new MessageNotWriteableException("the body is read-only");
            }
            Object value = valueIn(arguments);
            return face == StreamMessage.class ? fields.add(value) : write(value);
        } else if (!reading) {
            throw new MessageNotReadableException("the body is write-only");
        } else if (call.equals("getBodyLength")) {
            return (long) bytes.size();
        }
        String type = call.substring("read".length());
        return face == StreamMessage.class ? readField(type, arguments) : read(type, arguments);
    }

    private Object readField(String type, Object[] arguments) throws JMSException, EOFException {
        if (position == fields.size()) {
            throw new EOFException();
        } else if (given >= 0 && !type.equals("Bytes")) {
            throw new MessageFormatException("a field of bytes has been read in part");
        }
        Object value = convert(fields.get(position), type);
        if (type.equals("Bytes") && value != null) {
            byte[] field = (byte[]) value;
            byte[] buffer = (byte[]) arguments[0];
            int start = Math.max(given, 0);
            int count = Math.min(buffer.length, field.length - start);
            System.arraycopy(field, start, buffer, 0, count);
            value = count == 0 && given == field.length ? -1 : count;
            // After a full buffer, another call must find out whether there is more.
            given = count == buffer.length && !value.equals(-1) ? start + count : -1;
        } else if (type.equals("Bytes")) {
            value = -1;
        }
        position += given < 0 ? 1 : 0;
        return value;
    }

    private Object write(Object value) throws JMSException, IOException {
        DataOutputStream out = new DataOutputStream(bytes);
        switch (typeOf(value)) {
            case "Boolean": out.writeBoolean((Boolean) value); break;
            case "Byte": out.writeByte((Byte) value); break;
            case "Short": out.writeShort((Short) value); break;
            case "Char": out.writeChar((Character) value); break;
            case "Int": out.writeInt((Integer) value); break;
            case "Long": out.writeLong((Long) value); break;
            case "Float": out.writeFloat((Float) value); break;
            case "Double": out.writeDouble((Double) value); break;
            case "String": out.writeUTF((String) value); break;
            default: out.write((byte[]) value);
        }
        return null;
    }

    /** A read that fails leaves the position as it was. */
    private Object read(String type, Object[] arguments) throws IOException {
        DataInputStream in = new DataInputStream(
                new ByteArrayInputStream(snapshot, position, snapshot.length - position));
        Object value;
        switch (type) {
            case "Boolean": value = in.readBoolean(); break;
            case "Byte": value = in.readByte(); break;
            case "UnsignedByte": value = in.readUnsignedByte(); break;
            case "Short": value = in.readShort(); break;
            case "UnsignedShort": value = in.readUnsignedShort(); break;
            case "Char": value = in.readChar(); break;
            case "Int": value = in.readInt(); break;
            case "Long": value = in.readLong(); break;
            case "Float": value = in.readFloat(); break;
            case "Double": value = in.readDouble(); break;
            case "UTF": value = in.readUTF(); break;
            default:
                byte[] buffer = (byte[]) arguments[0];
                int length = arguments.length > 1 ? (Integer) arguments[1] : buffer.length;
                value = in.read(buffer, 0, length);
        }
        position = snapshot.length - in.available();
        return value;
    }

    private Object setPayload(Object value) throws IOException {
        clearBody();
        if (face != ObjectMessage.class) {
            text = (String) value;
        } else if (value != null) {
            ByteArrayOutputStream whole = new ByteArrayOutputStream();
            try (ObjectOutputStream out = new ObjectOutputStream(whole)) {
                out.writeObject(value);
            }
            whole.writeTo(bytes);
        }
        return null;
    }

    /** Null if there is none. */
    private Object body(Class<?> wanted) throws JMSException, IOException, ClassNotFoundException {
        if (!isAssignable(wanted)) {
            throw new MessageFormatException("the body is no " + wanted.getName());
        } else if (face == BytesMessage.class) {
            reset();
        }
        return body();
    }

    private Object body() throws JMSException, IOException, ClassNotFoundException {
        if (!entries.isEmpty()) {
            Map<String, Object> copy = new LinkedHashMap<>();
            for (String name : entries.keySet()) {
                copy.put(name, convert(entries.get(name), "Object"));
            }
            return copy;
        } else if (bytes.size() == 0) {
            return text;
        }
        return face == BytesMessage.class
                ? bytes.toByteArray()
                : new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    }

    private boolean isAssignable(Class<?> wanted)
            throws JMSException, IOException, ClassNotFoundException {
        Object body = body();
        // The Map of a map message is promised to be no more than that.
        return face != StreamMessage.class && (body == null
                || wanted.isAssignableFrom(entries.isEmpty() ? body.getClass() : Map.class));
    }

    private Object reset() {
        reading = true;
        snapshot = bytes.toByteArray();
        position = 0;
        given = -1;
        return null;
    }

    private Object clearBody() {
        text = null;
        entries.clear();
        fields.clear();
        bytes.reset();
        reading = false;
        return null;
    }

    /** A copy of what a setter is given: one value, or bytes with an offset and a length. */
    private static Object valueIn(Object[] arguments) throws JMSException {
        if (arguments.length == 1) {
            return convert(arguments[0], "Object");
        }
        byte[] range = new byte[(Integer) arguments[2]];
        System.arraycopy(arguments[0], (Integer) arguments[1], range, 0, range.length);
        return range;
    }

    /** The word for a value's type in the names of methods. Null counts as bytes. */
    private static String typeOf(Object value) throws JMSException {
        if (value == null || value instanceof byte[]) {
            return "Bytes";
        } else if (value instanceof Integer || value instanceof Character) {
            return value instanceof Integer ? "Int" : "Char";
        } else if (value.getClass().getName()
                .matches("java.lang.(Boolean|Byte|Short|Long|Float|Double|String)")) {
            return value.getClass().getSimpleName();
        }
        throw new MessageFormatException("a message cannot hold a " + value.getClass().getName());
    }

    /** The specification's table of conversions. Null converts as a null String does. */
    private static Object convert(Object value, String to) throws JMSException {
        String from = typeOf(value);
        if (to.equals(from) || to.equals("Object")) {
            return value instanceof byte[] ? ((byte[]) value).clone() : value;
        }
        boolean widens = WIDENINGS.stream()
                .anyMatch(row -> row.contains(from) && row.indexOf(from) < row.indexOf(to));
        if (widens && from.equals("Float")) {
            return ((Float) value).doubleValue();
        } else if (value == null && to.equals("Char")) {
            throw new NullPointerException("a null is no char");
        } else if (widens || value == null || value instanceof String
                || to.equals("String") && !from.equals("Bytes")) {
            String spelt = value == null ? null : value.toString();
            switch (to) {
                case "String": return spelt;
                case "Boolean": return Boolean.valueOf(spelt);
                case "Byte": return Byte.valueOf(spelt);
                case "Short": return Short.valueOf(spelt);
                case "Int": return Integer.valueOf(spelt);
                case "Long": return Long.valueOf(spelt);
                case "Float": return Float.valueOf(spelt);
                case "Double": return Double.valueOf(spelt);
                default: break;
            }
        }
        throw new MessageFormatException(from + " cannot be read as " + to);
    }
}
