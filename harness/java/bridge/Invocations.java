package jmscheck;

import jakarta.jms.DeliveryMode;
import jakarta.jms.Message;
import jakarta.jms.Queue;

/** The methods that {@code invoke} names, called with harmless valid arguments. */
final class Invocations {
    private Invocations() {}

    static void addTo(Calls calls) {
        calls.query("invoke", step -> calls.delegate(step.call.text("method"), step));

        calls.action("getClientID", step -> step.connection().getClientID());
        calls.action("getMetaData", step -> step.connection().getMetaData());
        calls.action("getExceptionListener", step -> step.connection().getExceptionListener());
        calls.action("setExceptionListener", step -> step.connection().setExceptionListener(null));

        calls.action("getTransacted", step -> step.session().getTransacted());
        calls.action("createMessage", step -> step.session().createMessage());
        calls.action("createTextMessage", step -> step.session().createTextMessage());
        calls.action("createBytesMessage", step -> step.session().createBytesMessage());
        calls.action("createMapMessage", step -> step.session().createMapMessage());
        calls.action("createStreamMessage", step -> step.session().createStreamMessage());
        calls.action("createObjectMessage", step -> step.session().createObjectMessage());
        calls.action("createQueue", step -> step.session().createQueue(destinationName(step)));
        calls.action("createTopic", step -> step.session().createTopic(destinationName(step)));
        calls.action("createTemporaryQueue", step -> step.session().createTemporaryQueue());
        calls.action("createTemporaryTopic", step -> step.session().createTemporaryTopic());
        calls.action("createBrowser", step -> {
            String name = destinationName(step);
            Queue queue = step.make(it -> it.createQueue(name));
            step.session().createBrowser(queue);
        });
        calls.query("createDurableSubscriber", step -> calls.delegate("create-durable", step));

        calls.action("getDestination", step -> step.producer().getDestination());
        calls.action("getDeliveryMode", step -> step.producer().getDeliveryMode());
        calls.action("setDeliveryMode",
                step -> step.producer().setDeliveryMode(DeliveryMode.PERSISTENT));
        calls.action("getPriority", step -> step.producer().getPriority());
        calls.action("setPriority", step -> step.producer().setPriority(Message.DEFAULT_PRIORITY));
        calls.action("getTimeToLive", step -> step.producer().getTimeToLive());
        calls.action("setTimeToLive",
                step -> step.producer().setTimeToLive(Message.DEFAULT_TIME_TO_LIVE));
        calls.action("getDisableMessageID", step -> step.producer().getDisableMessageID());
        calls.action("setDisableMessageID", step -> step.producer().setDisableMessageID(false));
        calls.action("getDisableMessageTimestamp",
                step -> step.producer().getDisableMessageTimestamp());
        calls.action("setDisableMessageTimestamp",
                step -> step.producer().setDisableMessageTimestamp(false));

        calls.action("getMessageSelector", step -> step.consumer().getMessageSelector());
        calls.action("getMessageListener", step -> step.consumer().getMessageListener());
        calls.action("setMessageListener", step -> step.consumer().setMessageListener(null));
    }

    private static String destinationName(Step step) {
        return step.real.text("destination");
    }
}
