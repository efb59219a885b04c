// The scripts of load.rs, with nothing between them and the provider.
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.DeliveryMode;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

class Reproducer {
    static final int PAIRS = 4;
    static final int SENDS = 25_000;
    static final int ROUNDS = 6;

    public static void main(String[] arguments) throws Exception {
        Class<?> type = Class.forName(arguments[1]);
        Object factory = type.getConstructor(String.class).newInstance(arguments[0]);
        for (int round = 0; round < ROUNDS; round++) {
            System.out.println(rate((ConnectionFactory) factory, "jmscheck_plain_" + round + "_"));
        }
        System.exit(0);
    }

    static double rate(ConnectionFactory factory, String prefix) throws Exception {
        List<Callable<Void>> scripts = new ArrayList<>();
        for (int pair = 0; pair < PAIRS; pair++) {
            Connection connection = factory.createConnection();
            connection.start();
            Session sending = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
            Session receiving = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
            Queue queue = sending.createQueue(prefix + pair);
            MessageProducer producer = sending.createProducer(queue);
            MessageConsumer consumer = receiving.createConsumer(queue);
            scripts.add(() -> {
                for (int sent = 0; sent < SENDS; sent++) {
                    TextMessage message = sending.createTextMessage("m" + sent);
                    message.setStringProperty("jmscheck_tag", prefix + sent);
                    producer.send(message, DeliveryMode.NON_PERSISTENT, 4, 0);
                }
                return null;
            });
            scripts.add(() -> {
                for (int received = 0; received < SENDS; received++) {
                    ((TextMessage) consumer.receive(60_000)).getText();
                }
                return null;
            });
        }
        long began = System.nanoTime();
        for (Future<Void> done : Executors.newCachedThreadPool().invokeAll(scripts)) {
            done.get();
        }
        return 2e9 * PAIRS * SENDS / (System.nanoTime() - began);
    }
}
