package jmscheck;

import jakarta.jms.Message;

/** Calls that JMS 2.0 added. This file is left out of a build for JMS 1.1. */
final class Jms2Calls implements Calls.Extension {
    @Override
    public void addTo(Calls calls) {
        calls.action("createSession()",
                step -> ConnectionCalls.addSession(step, step.connection().createSession()));
        calls.action("getDeliveryDelay", step -> step.producer().getDeliveryDelay());
        calls.action("setDeliveryDelay",
                step -> step.producer().setDeliveryDelay(Message.DEFAULT_DELIVERY_DELAY));
    }
}
