package jmscheck;

import com.rabbitmq.jms.admin.RMQConnectionFactory;

/** RabbitMQ's factory, with the settings that no bean property or URL can make. */
public final class RabbitMqFactory extends RMQConnectionFactory {
    private static final long serialVersionUID = 1;
    private static final int LISTENER_PATIENCE_MILLIS = 10 * 60_000;

    public RabbitMqFactory(String url) throws Exception {
        setUri(url);
        // By default a listener is interrupted after two seconds, and some are held for longer.
        setOnMessageTimeoutMs(LISTENER_PATIENCE_MILLIS);
        // A connection that is broken on purpose must stay broken.
        setAmqpConnectionFactoryPostProcessor(amqp -> amqp.setAutomaticRecoveryEnabled(false));
    }
}
