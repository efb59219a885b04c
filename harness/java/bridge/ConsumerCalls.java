package jmscheck;

import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.QueueBrowser;
import jakarta.jms.StreamMessage;
import jakarta.jms.TextMessage;
import java.util.ArrayList;
import java.util.Enumeration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Receiving, browsing and calls on received messages. */
final class ConsumerCalls {
    interface Receive<T> {
        T within(long millis) throws JMSException;
    }

    private ConsumerCalls() {}

    static void addTo(Calls calls) {
        calls.query("receive", step -> received(step, timed(step, step.consumer()::receive)));
        calls.query("receive-for-ever",
                step -> received(step, timed(step, wait -> step.consumer().receive())));
        calls.query("receive-no-wait", step -> received(step, step.consumer().receiveNoWait()));
        calls.query("get-selector", step -> {
            String selector = step.consumer().getMessageSelector();
            Guard.admitSelector(step.subject);
            return Map.of("value", Values.spell(selector));
        });
        calls.query("browse", ConsumerCalls::browse);
        calls.action("acknowledge", step -> held(step).acknowledge());
        calls.query("read", ConsumerCalls::read);
        calls.action("keep", step -> step.lane.drafts.put(step.call.text("draft"), held(step)));
        calls.action("overwrite", step -> {
            Message message = held(step);
            message.clearBody();
            if (message instanceof TextMessage) {
                ((TextMessage) message).setText("overwritten");
            }
        });
    }

    static Message held(Step step) {
        return step.subject.message(step.call.flag("first"));
    }

    static <T> T timed(Step step, Receive<T> receive) throws JMSException {
        long wait = step.call.number("wait", 0);
        long start = System.nanoTime();
        T result = receive.within(wait);
        long waited = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
        // A client whose connection breaks may end a receive early, with null.
        if (result == null && (wait == 0 || waited + 1 < wait)) {
            step.subject.link.suspect = true;
        }
        return result;
    }

    private static Object received(Step step, Message message) {
        step.lane.strangers.note(step.subject, message);
        step.received = message;
        return message == null
                ? "nothing"
                : Map.of("received", Deliveries.describeNew(step, message));
    }

    private static Object read(Step step) throws Exception {
        Message message = held(step);
        if (message instanceof BytesMessage) {
            ((BytesMessage) message).reset();
        } else if (message instanceof StreamMessage) {
            ((StreamMessage) message).reset();
        }
        return Map.of("received", Deliveries.describe(step.lane, message, new LinkedHashMap<>()));
    }

    private static Object browse(Step step) throws JMSException {
        Enumeration<?> messages = ((QueueBrowser) step.subject.object).getEnumeration();
        List<String> names = new ArrayList<>();
        while (messages.hasMoreElements() && names.size() < Deliveries.ENDLESS) {
            Message message = (Message) messages.nextElement();
            // An enumeration whose connection breaks may end like this.
            if (message == null) {
                step.subject.link.suspect = true;
                break;
            }
            Fields send = Deliveries.send(step.lane, message);
            names.add(send == null ? "m0" : send.text("message"));
        }
        return Map.of("browsed", names);
    }
}
