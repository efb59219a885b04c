package jmscheck;

import jakarta.jms.CompletionListener;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.Destination;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.Map;

/** The calls of the simplified API that a {@link View} cannot pass on by name. */
final class ContextCalls {
    private ContextCalls() {}

    static void addTo(Calls calls) {
        calls.action("JMSContext", step -> ConnectionCalls.connect(
                step, ConnectionFactory.class, factory -> new Contexts(step, factory)));
        calls.action("simplified:create-session", step -> {
            Integer mode = SessionCalls.MODES.get(step.call.text("mode", "default"));
            JMSContext context = contexts(step).create(mode);
            ConnectionCalls.addSession(step, View.of(Session.class, JMSContext.class, context));
        });
        calls.action("simplified:close", step -> {
            if (step.call.text("object").startsWith("s")) {
                contexts(step).close(context(step));
            } else {
                ConnectionCalls.close(step);
            }
        });
        calls.action("simplified:set-auto-start",
                step -> context(step).setAutoStart(step.call.flag("on")));
        calls.action("simplified:create-producer", step -> SessionCalls.addProducer(step,
                View.of(MessageProducer.class, JMSProducer.class, context(step).createProducer())));
        calls.query("simplified:send", step -> new ContextSend(new Sending(step)).make());
        calls.action("simplified:acknowledge", step -> {
            if (step.call.flag("first")) {
                ConsumerCalls.held(step).acknowledge();
            } else {
                context(step).acknowledge();
            }
        });
        calls.query("simplified:receive-body", ContextCalls::receiveBody);
        calls.action("simplified:create-stamp", step -> {
            String name = step.call.text("draft");
            JMSProducer stamp = context(step).createProducer();
            step.lane.drafts.put(name, View.of(Message.class, JMSProducer.class, stamp));
            step.lane.stamps.add(name);
        });
        calls.action("simplified:connect-only-as-stranger", ContextCalls::connectAsStranger);
        calls.action("simplified:invalid session-mode",
                step -> Exceptions.ignoring(contexts(step).createFirst(-1)::close));
        calls.action("simplified:invalid priority",
                step -> context(step).createProducer().setPriority(-1));
        calls.action("simplified:invalid delivery-mode",
                step -> context(step).createProducer().setDeliveryMode(-1));
        calls.action("simplified:invalid null-message", step -> context(step).createProducer()
                .send(InvalidCalls.temporaryQueue(step), (Message) null));
        Getters.add(calls, "auto-start", step -> context(step).getAutoStart());
        Getters.add(calls, "reply-to", step -> {
            Destination read =
                    Producers.of(step).setJMSReplyTo(step.subject.destination).getJMSReplyTo();
            Producers.clear(step, it -> it.setJMSReplyTo(null));
            return Getters.named(step, read);
        });
        Getters.add(calls, "completion-listener", step -> {
            step.optional = true;
            CompletionListener listener = Reflection.proxy(CompletionListener.class, (a, b, c) -> 0);
            CompletionListener read = Producers.of(step).setAsync(listener).getAsync();
            Producers.clear(step, it -> it.setAsync(null));
            return read == listener;
        });
    }

    private static void connectAsStranger(Step step) {
        String name = ConnectionCalls.STRANGER;
        ConnectionFactory factory = ConnectionCalls.strangersFactory(step, ConnectionFactory.class);
        JMSContext context = step.call.flag("with_mode")
                ? factory.createContext(name, name, JMSContext.AUTO_ACKNOWLEDGE)
                : factory.createContext(name, name);
        Exceptions.ignoring(context::close);
    }

    private static Contexts contexts(Step step) {
        return (Contexts) step.subject.link;
    }

    private static JMSContext context(Step step) {
        return View.target(step.session(), JMSContext.class);
    }

    /** There is no message to ask for its kind, so the body's class decides. */
    private static Object receiveBody(Step step) throws JMSException {
        Guard.admitBody(step.subject);
        JMSConsumer consumer = View.target(step.consumer(), JMSConsumer.class);
        Class<?> wanted = MessageCalls.BODY_CLASSES.get(step.call.text("class"));
        String untimed = step.call.text("untimed", "");
        Object body = untimed.equals("no-wait") ? consumer.receiveBodyNoWait(wanted)
                : ConsumerCalls.timed(step, wait -> untimed.isEmpty()
                        ? consumer.receiveBody(wanted, wait)
                        : consumer.receiveBody(wanted));
        Kind kind = body instanceof String ? Kind.TEXT
                : body instanceof byte[] ? Kind.BYTES
                : body instanceof Map ? Kind.MAP
                : Kind.OBJECT;
        return body == null ? "nothing" : Map.of("body", Deliveries.body(kind, body));
    }
}
