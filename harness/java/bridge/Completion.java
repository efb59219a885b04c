package jmscheck;

import jakarta.jms.BytesMessage;
import jakarta.jms.CompletionListener;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import java.util.LinkedHashMap;
import java.util.Map;

/** The callback of one asynchronous send. */
final class Completion implements CompletionListener {
    private final Step step;
    private final Thread sender = Thread.currentThread();

    private Completion(Step step) {
        this.step = step;
    }

    /** Null if the send asks for none, or for null. */
    static CompletionListener of(Step step) {
        return step.call.text("callback", "null").equals("null") ? null : new Completion(step);
    }

    @Override
    public void onCompletion(Message message) {
        Map<String, Object> event = new LinkedHashMap<>();
        if (Sending.isDescribed(step.call)) {
            try {
                event.put("headers", Deliveries.headers(step.lane, message));
            } catch (Exception e) {
                step.lane.events.fail(Trouble.of(e));
                return;
            }
        }
        event.put("unreadable", message instanceof BytesMessage && !isReadable(message));
        report(event);
    }

    @Override
    public void onException(Message message, Exception exception) {
        step.subject.link.suspect = true;
        // A callback is not bound to either family of exceptions.
        report(new LinkedHashMap<>(Map.of("failure", Exceptions.report(exception, true))));
    }

    private static boolean isReadable(Message message) {
        try {
            ((BytesMessage) message).getBodyLength();
            return true;
        } catch (JMSException | RuntimeException e) {
            return false;
        }
    }

    private void report(Map<String, Object> event) {
        // A provider's thread that sent from a listener is free for other work once that returns.
        boolean onSender = Thread.currentThread() == sender && step.lane.busy.contains(sender);
        event.put("kind", "completed");
        event.put("message", step.call.text("message"));
        event.put("on_sending_thread", onSender);
        if (step.call.text("callback").equals("holds") && !onSender) {
            step.subject.holds.hold(() -> event);
        } else {
            step.lane.events.add(() -> event);
        }
    }
}
