package jmscheck;

import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.TextMessage;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Sending, receiving and calls on received messages. */
final class MessageCalls {
    private MessageCalls() {}

    static void addTo(Calls calls) {
        calls.action("send", MessageCalls::send);
        calls.query("receive", MessageCalls::receive);
        calls.query("receive-no-wait", step -> received(step, step.consumer().receiveNoWait()));
        calls.action("acknowledge", step -> held(step).acknowledge());
        calls.query("read", step -> Map.of("received", Messages.describe(step.lane, held(step))));
        calls.action("overwrite", step -> {
            Message message = held(step);
            message.clearBody();
            if (message instanceof TextMessage) {
                ((TextMessage) message).setText("overwritten");
            }
        });
    }

    private static void send(Step step) throws JMSException {
        MessageProducer producer = step.producer();
        Destination destination = step.destination("destination");
        Message message = Messages.create(step);
        if (!step.call.flag("non_persistent")) {
            if (destination == null) {
                producer.send(message);
            } else {
                producer.send(destination, message);
            }
        } else if (destination == null) {
            producer.send(message, DeliveryMode.NON_PERSISTENT,
                    Message.DEFAULT_PRIORITY, Message.DEFAULT_TIME_TO_LIVE);
        } else {
            producer.send(destination, message, DeliveryMode.NON_PERSISTENT,
                    Message.DEFAULT_PRIORITY, Message.DEFAULT_TIME_TO_LIVE);
        }
    }

    private static Object receive(Step step) throws JMSException {
        long wait = step.call.number("wait");
        long start = System.nanoTime();
        Message message = step.consumer().receive(wait);
        long waited = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
        // A client whose connection breaks may end a receive early, with null.
        if (message == null && waited + 1 < wait) {
            step.subject.link.suspect = true;
        }
        return received(step, message);
    }

    private static Object received(Step step, Message message) {
        if (message == null) {
            return "nothing";
        }
        if (step.subject.first == null) {
            step.subject.first = message;
        }
        step.subject.last = message;
        try {
            return Map.of("received", Messages.describe(step.lane, message));
        } catch (JMSException | RuntimeException e) {
            // The receive itself returned, so this is not its outcome.
            throw step.lane.provider.lost("cannot read a received message", e);
        }
    }

    private static Message held(Step step) {
        if (step.subject.last == null) {
            throw Trouble.laneLost(step.call.text("consumer") + " has received no message");
        }
        return step.call.flag("first") ? step.subject.first : step.subject.last;
    }
}
