package jmscheck;

import com.sun.messaging.ConnectionConfiguration;
import com.sun.messaging.XAConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.QueueConnectionFactory;
import jakarta.jms.TopicConnectionFactory;

/** OpenMQ's factory, which has neither a constructor nor setters for its settings. */
public final class OpenMqFactory extends XAConnectionFactory
        implements QueueConnectionFactory, TopicConnectionFactory {
    private static final long serialVersionUID = 1;

    static {
        // The first factory loads the defaults for all, and looks for them in its own package.
        new XAConnectionFactory();
    }

    public OpenMqFactory(String url) throws JMSException {
        setProperty(ConnectionConfiguration.imqAddressList, url);
    }

    public void setClientID(String clientId) throws JMSException {
        setProperty(ConnectionConfiguration.imqConfiguredClientID, clientId);
    }
}
