// The calls of bridge.rs, with nothing between them and the provider.
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import java.util.Collections;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;

class Reproducer {
    static final int THREADS = 32;
    static final int MESSAGES = 7;
    static final long WARM_UP_MILLIS = 5000;
    static final long MEASURED_MILLIS = 10_000;

    static final long FROM = System.currentTimeMillis() + WARM_UP_MILLIS;
    static final long UNTIL = FROM + MEASURED_MILLIS;
    static final AtomicLong CALLS = new AtomicLong();
    static final AtomicLong QUEUES = new AtomicLong();

    public static void main(String[] arguments) throws Exception {
        Object factory = Class.forName(arguments[1]).getConstructor(String.class).newInstance(arguments[0]);
        Callable<Void> work = () -> {
            while (System.currentTimeMillis() < UNTIL) {
                scenario((ConnectionFactory) factory);
            }
            return null;
        };
        for (Future<Void> done : Executors.newCachedThreadPool().invokeAll(Collections.nCopies(THREADS, work))) {
            done.get();
        }
        System.out.println(CALLS.get() * 1000.0 / MEASURED_MILLIS);
        System.exit(0);
    }

    static void scenario(ConnectionFactory factory) throws JMSException {
        Connection connection = factory.createConnection();
        connection.start();
        Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
        Queue queue = session.createQueue("plain_" + QUEUES.incrementAndGet());
        MessageProducer producer = session.createProducer(queue);
        MessageConsumer consumer = session.createConsumer(queue);
        count(5);
        for (int sent = 0; sent < MESSAGES; sent++) {
            producer.send(session.createTextMessage("m" + sent));
            Objects.requireNonNull(consumer.receive(5000));
            count(2);
        }
        connection.close();
        count(1);
    }

    static void count(int calls) {
        long now = System.currentTimeMillis();
        if (FROM <= now && now < UNTIL) {
            CALLS.addAndGet(calls);
        }
    }
}
