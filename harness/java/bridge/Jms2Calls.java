package jmscheck;

import jakarta.jms.CompletionListener;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Session;

/** Calls that JMS 2.0 added. This file and those it uses are left out of a build for JMS 1.1. */
final class Jms2Calls implements Calls.Extension {
    @Override
    public void addTo(Calls calls) {
        add(calls, "createSession()",
                step -> ConnectionCalls.addSession(step, step.connection().createSession()));
        add(calls, "createSession(int)", step -> ConnectionCalls.addSession(
                step, step.connection().createSession(ConnectionCalls.mode(step))));
        add(calls, "getDeliveryDelay", step -> step.producer().getDeliveryDelay());
        add(calls, "setDeliveryDelay",
                step -> step.producer().setDeliveryDelay(Message.DEFAULT_DELIVERY_DELAY));
        add(calls, "delivery_delay", step -> {
            long delay = (Long) ProducerCalls.setting(step);
            step.producer().setDeliveryDelay(delay);
            step.lane.longestDelay.accumulateAndGet(delay, Math::max);
        });
        add(calls, "durable consumer", Jms2Calls::createDurable);
        add(calls, "createDurableConsumer", Jms2Calls::createDurable);
        add(calls, "create-shared", step -> createShared(step, step.call.flag("durable")));
        add(calls, "createSharedConsumer", step -> createShared(step, false));
        add(calls, "createSharedDurableConsumer", step -> createShared(step, true));
        add(calls, "asynchronous send", step -> send(new Sending(step)));
        // These two are optional, so a provider that has neither lacks nothing.
        calls.action("createSharedConnectionConsumer", step -> Invocations.consume(step,
                (topic, name) -> step.connection().createSharedConnectionConsumer(
                        topic, name, null, Invocations.NO_POOL, 1)));
        calls.action("createSharedDurableConnectionConsumer", step -> Invocations.consume(step,
                (topic, name) -> step.connection().createSharedDurableConnectionConsumer(
                        topic, name, null, Invocations.NO_POOL, 1)));
        ContextCalls.addTo(calls);
    }

    private static void add(Calls calls, String name, Calls.Action action) {
        calls.action(name, step -> {
            step.optional = true;
            action.make(step);
        });
    }

    private static void createDurable(Step step) throws JMSException {
        SessionCalls.subscribe(step, true, (topic, name) -> step.filters()
                ? step.session().createDurableConsumer(
                        topic, name, step.selector(), step.call.flag("no_local"))
                : step.session().createDurableConsumer(topic, name));
    }

    private static void createShared(Step step, boolean durable) throws JMSException {
        Session session = step.session();
        SessionCalls.subscribe(step, durable, (topic, name) -> {
            if (durable) {
                return step.filters()
                        ? session.createSharedDurableConsumer(topic, name, step.selector())
                        : session.createSharedDurableConsumer(topic, name);
            }
            return step.filters()
                    ? session.createSharedConsumer(topic, name, step.selector())
                    : session.createSharedConsumer(topic, name);
        });
    }

    private static void send(Sending it) throws JMSException {
        // With two destinations or none, an UnsupportedOperationException is the right answer.
        it.step.optional = it.named == (it.step.subject.destination == null);
        CompletionListener listener = Completion.of(it.step);
        if (it.named && it.overrides) {
            it.producer.send(
                    it.destination, it.message, it.mode, it.priority, it.timeToLive, listener);
        } else if (it.named) {
            it.producer.send(it.destination, it.message, listener);
        } else if (it.overrides) {
            it.producer.send(it.message, it.mode, it.priority, it.timeToLive, listener);
        } else {
            it.producer.send(it.message, listener);
        }
    }
}
