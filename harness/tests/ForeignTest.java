package jmscheck;

import jakarta.jms.*;
import java.util.*;
import java.util.concurrent.Callable;

/** Reads foreign messages as a provider might. A provider would be blamed for any fault here. */
public final class ForeignTest {
    public static void main(String[] arguments) throws Exception {
        properties(Foreign.create(Message.class));
        bytes(Foreign.create(BytesMessage.class));
        stream(Foreign.create(StreamMessage.class));
        map(Foreign.create(MapMessage.class));
        payloads(Foreign.create(TextMessage.class), Foreign.create(ObjectMessage.class));
    }

    static void properties(Message it) throws Exception {
        it.setShortProperty("s", (short) 7);
        it.setStringProperty("t", "1.5");
        it.setFloatProperty("f", 0.1f);
        it.setJMSCorrelationID("id");
        is(List.of("s", "t", "f"), Collections.list((Enumeration<?>) it.getPropertyNames()));
        is(7L, it.getLongProperty("s"));
        is("7", it.getStringProperty("s"));
        is(1.5, it.getDoubleProperty("t"));
        is((double) 0.1f, it.getDoubleProperty("f"));
        is(false, it.getBooleanProperty("absent"));
        is(null, it.getStringProperty("absent"));
        fails(MessageFormatException.class, () -> it.getByteProperty("s"));
        fails(MessageFormatException.class, () -> it.getFloatProperty("s"));
        fails(NumberFormatException.class, () -> it.getIntProperty("absent"));
        is(List.of(4, 2, 0L, "id"), List.of(it.getJMSPriority(), it.getJMSDeliveryMode(),
                it.getJMSDeliveryTime(), it.getJMSCorrelationID()));
        is(null, it.getBody(String.class));
        it.clearProperties();
        is(false, it.propertyExists("s"));
    }

    static void bytes(BytesMessage it) throws Exception {
        it.writeUTF("\u00e9");
        it.writeBytes(new byte[] {0, -1, 2, 0}, 1, 2);
        fails(MessageNotReadableException.class, it::getBodyLength);
        it.reset();
        is(6L, it.getBodyLength());
        is("\u00e9", it.readUTF());
        fails(MessageEOFException.class, it::readInt);
        is(255, it.readUnsignedByte());
        is(1, it.readBytes(new byte[4]));
        is(-1, it.readBytes(new byte[4]));
        is(6, it.getBody(byte[].class).length);
        it.clearBody();
        it.reset();
        is(-1, it.readBytes(new byte[4]));
    }

    static void stream(StreamMessage it) throws Exception {
        it.writeObject(null);
        it.writeChar('c');
        it.writeBytes(new byte[4]);
        it.writeBytes(new byte[0]);
        it.reset();
        fails(NullPointerException.class, it::readChar);
        is(null, it.readObject());
        fails(MessageFormatException.class, it::readInt);
        is("c", it.readString());
        byte[] buffer = new byte[2];
        is(2, it.readBytes(buffer));
        fails(MessageFormatException.class, it::readObject);
        is(List.of(2, -1, 0),
                List.of(it.readBytes(buffer), it.readBytes(buffer), it.readBytes(buffer)));
        fails(MessageEOFException.class, it::readObject);
        is(false, it.isBodyAssignableTo(Object.class));
    }

    static void map(MapMessage it) throws Exception {
        byte[] bytes = {1};
        it.setObject("b", bytes);
        it.setString("n", null);
        bytes[0] = 2;
        is((byte) 1, it.getBytes("b")[0]);
        is(true, it.itemExists("n"));
        fails(MessageFormatException.class, () -> it.getString("b"));
        is(2, it.getBody(Map.class).size());
        fails(MessageFormatException.class, () -> it.getBody(String.class));
    }

    static void payloads(TextMessage text, ObjectMessage object) throws Exception {
        is(null, text.getText());
        text.setText("");
        is("", text.getBody(String.class));
        ArrayList<Integer> list = new ArrayList<>(List.of(1));
        object.setObject(list);
        list.clear();
        is(List.of(1), object.getObject());
        is(false, object.isBodyAssignableTo(String.class));
    }

    static void is(Object expected, Object actual) {
        if (!Objects.equals(expected, actual)) {
            throw new AssertionError("expected " + expected + ", not " + actual);
        }
    }

    static void fails(Class<?> expected, Callable<?> call) {
        try {
            is(expected, call.call());
        } catch (Exception e) {
            is(expected, e.getClass());
        }
    }
}
