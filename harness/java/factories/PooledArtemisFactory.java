package jmscheck;

import jakarta.jms.Connection;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.QueueConnection;
import jakarta.jms.QueueConnectionFactory;
import jakarta.jms.TopicConnection;
import jakarta.jms.TopicConnectionFactory;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.messaginghub.pooled.jms.JmsPoolConnection;
import org.messaginghub.pooled.jms.JmsPoolConnectionFactory;
import org.messaginghub.pooled.jms.pool.PooledConnection;

/**
 * pooled-jms over Artemis, with a pool for each connection. One pool would lend the same
 * connection to unrelated traces, with its client identifier and its failures.
 */
public final class PooledArtemisFactory
        implements QueueConnectionFactory, TopicConnectionFactory, AutoCloseable {
    /** Pools the sessions and producers of one connection, and ends with it. */
    private final class Pool extends JmsPoolConnectionFactory {
        Pool() {
            setConnectionFactory(artemis);
            setUseProviderJMSContext(useProviderContext);
        }

        @Override
        protected JmsPoolConnection newPooledConnectionWrapper(PooledConnection pooled) {
            return new JmsPoolConnection(pooled) {
                @Override
                public void close() throws JMSException {
                    super.close();
                    Pool.this.stop();
                }
            };
        }
    }

    private final ActiveMQConnectionFactory artemis;
    private boolean useProviderContext;

    public PooledArtemisFactory(String url) {
        artemis = new ActiveMQConnectionFactory(url);
    }

    public void setClientID(String clientId) {
        artemis.setClientID(clientId);
    }

    public void setUseProviderJMSContext(boolean use) {
        useProviderContext = use;
    }

    @Override
    public void close() {
        artemis.close();
    }

    @Override
    public Connection createConnection() throws JMSException {
        return new Pool().createConnection();
    }

    @Override
    public Connection createConnection(String user, String password) throws JMSException {
        return new Pool().createConnection(user, password);
    }

    @Override
    public QueueConnection createQueueConnection() throws JMSException {
        return new Pool().createQueueConnection();
    }

    @Override
    public QueueConnection createQueueConnection(String user, String password)
            throws JMSException {
        return new Pool().createQueueConnection(user, password);
    }

    @Override
    public TopicConnection createTopicConnection() throws JMSException {
        return new Pool().createTopicConnection();
    }

    @Override
    public TopicConnection createTopicConnection(String user, String password)
            throws JMSException {
        return new Pool().createTopicConnection(user, password);
    }

    @Override
    public JMSContext createContext() {
        return new Pool().createContext();
    }

    @Override
    public JMSContext createContext(int mode) {
        return new Pool().createContext(mode);
    }

    @Override
    public JMSContext createContext(String user, String password) {
        return new Pool().createContext(user, password);
    }

    @Override
    public JMSContext createContext(String user, String password, int mode) {
        return new Pool().createContext(user, password, mode);
    }
}
