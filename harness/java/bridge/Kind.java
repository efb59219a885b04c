package jmscheck;

import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.ObjectMessage;
import jakarta.jms.Session;
import jakarta.jms.StreamMessage;
import jakarta.jms.TextMessage;
import java.util.Arrays;
import java.util.Locale;

/** The kinds of message body. */
enum Kind {
    TEXT(TextMessage.class),
    BYTES(BytesMessage.class),
    MAP(MapMessage.class),
    STREAM(StreamMessage.class),
    OBJECT(ObjectMessage.class),
    NONE(Message.class);

    final Class<? extends Message> face;

    Kind(Class<? extends Message> face) {
        this.face = face;
    }

    static Kind named(String name) {
        return valueOf(name.toUpperCase(Locale.ROOT));
    }

    static Kind of(Message message) {
        return Arrays.stream(values()).filter(kind -> kind.face.isInstance(message)).findFirst()
                .orElseThrow();
    }

    Message create(Session session) throws JMSException {
        switch (this) {
            case TEXT: return session.createTextMessage();
            case BYTES: return session.createBytesMessage();
            case MAP: return session.createMapMessage();
            case STREAM: return session.createStreamMessage();
            case OBJECT: return session.createObjectMessage();
            default: return session.createMessage();
        }
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
