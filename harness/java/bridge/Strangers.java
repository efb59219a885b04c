package jmscheck;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.ObjectMessage;
import jakarta.jms.QueueBrowser;
import jakarta.jms.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;

/** The foreign messages that a lane has received from a pool's queues, and their rescue. */
final class Strangers {
    private static final class Stranger {
        Guard guard;
        Message message;
        /** Null if it has none. */
        String id;
    }

    private final Lane lane;
    private final List<Stranger> received = new ArrayList<>();
    private Path file;
    private boolean isUnsaved;

    Strangers(Lane lane) {
        this.lane = lane;
    }

    /** Sees each message that a consumer is given, even after the trace has ended. */
    void note(Handle consumer, Message message) {
        if (message == null || consumer.guard == null) {
            return;
        }
        Exceptions.ignoring(() -> {
            if (Deliveries.send(lane, message) == null) {
                add(consumer.guard, message);
            }
        });
    }

    private synchronized void add(Guard guard, Message message) {
        Stranger stranger = new Stranger();
        stranger.guard = guard;
        stranger.message = message;
        Exceptions.ignoring(() -> stranger.id = message.getJMSMessageID());
        // A redelivery is the same message.
        received.removeIf(it -> it.id != null && it.id.equals(stranger.id));
        received.add(stranger);
        // At once, since the broker or this process may be gone before the lane closes.
        try {
            save(stranger);
        } catch (IOException e) {
            isUnsaved = true;
        }
    }

    synchronized boolean isEmpty() {
        return received.isEmpty();
    }

    /** For when the lane's connections have closed. Says where each message now is. */
    synchronized String rescue() {
        Map<String, Integer> fates = new TreeMap<>();
        boolean allBack = true;
        for (Stranger stranger : received) {
            String queue = "the pool's queue " + stranger.guard.name;
            boolean back = false;
            String fate = "taken from " + queue + " and not put back";
            try {
                Connection connection = lane.provider.reclaim(null);
                try {
                    connection.start();
                    Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
                    back = isOnItsQueue(session, stranger);
                    if (back) {
                        fate = "received but not acknowledged, and back on " + queue;
                    } else if (!stranger.guard.acknowledges) {
                        // It may yet come back, and a copy would then double it.
                        fate = "received from " + queue + " and not seen there since";
                    } else if (putBack(session, stranger)) {
                        fate = "taken from " + queue + " and put back there with a new id";
                    }
                } finally {
                    connection.close();
                }
            } catch (JMSException | RuntimeException e) {
                // The file is then all that there is.
                back = false;
            }
            allBack &= back;
            fates.merge(fate, 1, Integer::sum);
        }
        String told = fates.entrySet().stream()
                .map(it -> it.getValue() + " foreign message"
                        + (it.getValue() == 1 ? " was " : "s were ") + it.getKey())
                .collect(Collectors.joining("; "));
        if (allBack) {
            Exceptions.ignoring(() -> Files.delete(file));
            return told;
        }
        return told + (isUnsaved ? "; no copy could be saved" : "; a copy is in " + file);
    }

    private static boolean isOnItsQueue(Session session, Stranger stranger) throws JMSException {
        QueueBrowser browser = session.createBrowser(stranger.guard.queue);
        for (Enumeration<?> all = browser.getEnumeration(); all.hasMoreElements(); ) {
            Message message = (Message) all.nextElement();
            if (message != null && stranger.id != null
                    && stranger.id.equals(message.getJMSMessageID())) {
                return true;
            }
        }
        return false;
    }

    /** False if it has expired meanwhile. */
    private static boolean putBack(Session session, Stranger stranger) throws JMSException {
        Message message = stranger.message;
        long expiration = message.getJMSExpiration();
        long timeToLive = expiration == 0 ? 0 : expiration - System.currentTimeMillis();
        if (expiration != 0 && timeToLive <= 0) {
            return false;
        }
        MessageProducer producer = session.createProducer(stranger.guard.queue);
        producer.send(message, message.getJMSDeliveryMode(), message.getJMSPriority(), timeToLive);
        return true;
    }

    /** Adds a line of JSON to a file that only its owner can read. */
    private void save(Stranger stranger) throws IOException {
        Message message = stranger.message;
        Map<String, Object> copy = new LinkedHashMap<>();
        copy.put("queue", stranger.guard.name);
        copy.put("headers", read(() -> Deliveries.headers(lane, message)));
        copy.put("correlation_id", read(message::getJMSCorrelationID));
        copy.put("type", read(message::getJMSType));
        copy.put("reply_to", read(() -> Objects.toString(message.getJMSReplyTo(), null)));
        copy.put("properties", read(() -> {
            Map<String, Object> properties = new TreeMap<>();
            for (String name : Deliveries.names(message.getPropertyNames())) {
                properties.put(name, Values.spell(message.getObjectProperty(name)));
            }
            return properties;
        }));
        // Somebody else's object is not ours to deserialise.
        copy.put("body", message instanceof ObjectMessage
                ? Map.of("unreadable", "an object")
                : read(() -> Deliveries.body(message)));
        StringBuilder line = new StringBuilder();
        Json.write(copy, line);
        if (file == null) {
            file = Files.createTempFile("jmscheck-foreign-", ".json");
        }
        Files.write(file, line.append('\n').toString().getBytes(UTF_8), StandardOpenOption.APPEND);
    }

    private static Object read(Callable<Object> part) {
        try {
            return part.call();
        } catch (Exception e) {
            return Map.of("unreadable", Exceptions.describe(e));
        }
    }
}
