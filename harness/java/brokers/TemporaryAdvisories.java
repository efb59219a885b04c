package jmscheck;

import org.apache.activemq.advisory.AdvisoryBroker;
import org.apache.activemq.advisory.AdvisorySupport;
import org.apache.activemq.broker.Broker;
import org.apache.activemq.broker.ConnectionContext;
import org.apache.activemq.broker.region.Destination;
import org.apache.activemq.broker.region.MessageReference;
import org.apache.activemq.broker.region.Subscription;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.ConnectionInfo;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.command.ProducerInfo;
import org.apache.activemq.command.RemoveSubscriptionInfo;

/**
 * ActiveMQ's advisories of temporary destinations, on which its client relies. Most others are
 * left out, because they add several topics for each destination.
 */
final class TemporaryAdvisories extends AdvisoryBroker {
    TemporaryAdvisories(Broker next) {
        super(next);
    }

    @Override
    public Destination addDestination(
            ConnectionContext context, ActiveMQDestination destination, boolean create)
            throws Exception {
        return destination.isTemporary()
                ? super.addDestination(context, destination, create)
                : next.addDestination(context, destination, create);
    }

    /** A new advisory consumer is told of the destinations that exist. */
    @Override
    public Subscription addConsumer(ConnectionContext context, ConsumerInfo info) throws Exception {
        return AdvisorySupport.isAdvisoryTopic(info.getDestination())
                ? super.addConsumer(context, info)
                : next.addConsumer(context, info);
    }

    @Override
    public void removeConsumer(ConnectionContext context, ConsumerInfo info) throws Exception {
        next.removeConsumer(context, info);
    }

    @Override
    public void addConnection(ConnectionContext context, ConnectionInfo info) throws Exception {
        next.addConnection(context, info);
    }

    @Override
    public void removeConnection(ConnectionContext context, ConnectionInfo info, Throwable error)
            throws Exception {
        next.removeConnection(context, info, error);
    }

    @Override
    public void addProducer(ConnectionContext context, ProducerInfo info) throws Exception {
        next.addProducer(context, info);
    }

    @Override
    public void removeProducer(ConnectionContext context, ProducerInfo info) throws Exception {
        next.removeProducer(context, info);
    }

    @Override
    public void removeSubscription(ConnectionContext context, RemoveSubscriptionInfo info)
            throws Exception {
        next.removeSubscription(context, info);
    }

    @Override
    public void messageExpired(
            ConnectionContext context, MessageReference message, Subscription subscription) {
        next.messageExpired(context, message, subscription);
    }
}
