package jmscheck;

import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.JMSProducer;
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
        Object body = ConsumerCalls.timed(step, wait -> consumer.receiveBody(wanted, wait));
        Kind kind = body instanceof String ? Kind.TEXT
                : body instanceof byte[] ? Kind.BYTES
                : body instanceof Map ? Kind.MAP
                : Kind.OBJECT;
        return body == null ? "nothing" : Map.of("body", Deliveries.body(kind, body));
    }
}
