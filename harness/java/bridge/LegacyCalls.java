package jmscheck;

import static jmscheck.ConnectionCalls.STRANGER;

import jakarta.jms.JMSException;
import jakarta.jms.Queue;
import jakarta.jms.QueueConnection;
import jakarta.jms.QueueConnectionFactory;
import jakarta.jms.QueueSender;
import jakarta.jms.QueueSession;
import jakarta.jms.Topic;
import jakarta.jms.TopicConnection;
import jakarta.jms.TopicConnectionFactory;
import jakarta.jms.TopicPublisher;
import jakarta.jms.TopicSession;
import java.util.Map;

/** The queue and topic APIs. What one has no method of its own for goes to the inherited one. */
final class LegacyCalls {
    private LegacyCalls() {}

    static void addTo(Calls calls) {
        calls.action("queue:connect", LegacyCalls::connectForQueues);
        calls.action("topic:connect", LegacyCalls::connectForTopics);
        calls.action("queue:createSession(boolean, int)", step -> ConnectionCalls.addSession(
                step, ((QueueConnection) step.connection()).createQueueSession(
                        ConnectionCalls.isTransacted(step), ConnectionCalls.mode(step))));
        calls.action("topic:createSession(boolean, int)", step -> ConnectionCalls.addSession(
                step, ((TopicConnection) step.connection()).createTopicSession(
                        ConnectionCalls.isTransacted(step), ConnectionCalls.mode(step))));
        calls.action("queue:connect-only-as-stranger", step -> Exceptions.ignoring(
                ConnectionCalls.strangersFactory(step, QueueConnectionFactory.class)
                        .createQueueConnection(STRANGER, STRANGER)::close));
        calls.action("topic:connect-only-as-stranger", step -> Exceptions.ignoring(
                ConnectionCalls.strangersFactory(step, TopicConnectionFactory.class)
                        .createTopicConnection(STRANGER, STRANGER)::close));
        calls.query("queue:request", step -> Map.of("value",
                Values.spell(Requests.onQueue((QueueConnection) step.connection()))));
        calls.query("topic:request", step -> Map.of("value",
                Values.spell(Requests.onTopic((TopicConnection) step.connection()))));
        calls.action("queue:create-producer", LegacyCalls::createSender);
        calls.action("topic:create-producer", LegacyCalls::createPublisher);
        calls.action("queue:create-consumer", LegacyCalls::createReceiver);
        calls.action("topic:create-consumer", LegacyCalls::createSubscriber);
        calls.query("queue:synchronous send", step -> send(new Sending(step)));
        calls.query("topic:synchronous send", step -> publish(new Sending(step)));
    }

    private static void connectForQueues(Step step) throws JMSException {
        Provider provider = step.lane.provider;
        ConnectionCalls.connect(step, QueueConnectionFactory.class, it -> new Link(step,
                provider.user == null
                        ? it.createQueueConnection()
                        : it.createQueueConnection(provider.user, provider.password)));
    }

    private static void connectForTopics(Step step) throws JMSException {
        Provider provider = step.lane.provider;
        ConnectionCalls.connect(step, TopicConnectionFactory.class, it -> new Link(step,
                provider.user == null
                        ? it.createTopicConnection()
                        : it.createTopicConnection(provider.user, provider.password)));
    }

    private static boolean suitsQueues(Step step) {
        return step.session() instanceof QueueSession
                && Destinations.isQueue(step.call.text("destination", "q0"));
    }

    private static boolean suitsTopics(Step step) {
        return step.session() instanceof TopicSession
                && !Destinations.isQueue(step.call.text("destination", "t0"));
    }

    private static void createSender(Step step) throws JMSException {
        if (suitsQueues(step)) {
            Queue queue = (Queue) step.destination("destination");
            SessionCalls.addProducer(step, ((QueueSession) step.session()).createSender(queue));
        } else {
            SessionCalls.createProducer(step);
        }
    }

    private static void createPublisher(Step step) throws JMSException {
        if (suitsTopics(step)) {
            Topic topic = (Topic) step.destination("destination");
            SessionCalls.addProducer(step, ((TopicSession) step.session()).createPublisher(topic));
        } else {
            SessionCalls.createProducer(step);
        }
    }

    private static void createReceiver(Step step) throws JMSException {
        if (!suitsQueues(step) || step.call.flag("no_local")) {
            SessionCalls.createConsumer(step);
            return;
        }
        QueueSession session = (QueueSession) step.session();
        Queue queue = (Queue) step.destination("destination");
        Guard.Selecting selecting = selector -> session.createReceiver(queue, selector);
        Guard.addConsumer(step, () -> step.filters()
                ? selecting.create(step.selector())
                : session.createReceiver(queue), selecting);
    }

    private static void createSubscriber(Step step) throws JMSException {
        if (!suitsTopics(step)) {
            SessionCalls.createConsumer(step);
            return;
        }
        TopicSession session = (TopicSession) step.session();
        Topic topic = (Topic) step.destination("destination");
        SessionCalls.add(step, "consumer", step.filters()
                ? session.createSubscriber(topic, step.selector(), step.call.flag("no_local"))
                : session.createSubscriber(topic));
    }

    private static Object send(Sending it) throws JMSException {
        if (!(it.producer instanceof QueueSender && it.destination instanceof Queue)) {
            return ProducerCalls.send(it);
        }
        QueueSender sender = (QueueSender) it.producer;
        if (it.overrides) {
            sender.send((Queue) it.destination, it.message, it.mode, it.priority, it.timeToLive);
        } else {
            sender.send((Queue) it.destination, it.message);
        }
        return it.outcome();
    }

    private static Object publish(Sending it) throws JMSException {
        if (!(it.producer instanceof TopicPublisher)
                || it.named && !(it.destination instanceof Topic)) {
            return ProducerCalls.send(it);
        }
        TopicPublisher publisher = (TopicPublisher) it.producer;
        Topic topic = (Topic) it.destination;
        if (it.named && it.overrides) {
            publisher.publish(topic, it.message, it.mode, it.priority, it.timeToLive);
        } else if (it.named) {
            publisher.publish(topic, it.message);
        } else if (it.overrides) {
            publisher.publish(it.message, it.mode, it.priority, it.timeToLive);
        } else {
            publisher.publish(it.message);
        }
        return it.outcome();
    }
}
