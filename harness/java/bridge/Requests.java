package jmscheck;

import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.QueueConnection;
import jakarta.jms.QueueRequestor;
import jakarta.jms.QueueSession;
import jakarta.jms.Session;
import jakarta.jms.TemporaryQueue;
import jakarta.jms.TemporaryTopic;
import jakarta.jms.TextMessage;
import jakarta.jms.TopicConnection;
import jakarta.jms.TopicRequestor;
import jakarta.jms.TopicSession;

/** A request through each of the API's requestors, which gives the text of its reply. */
final class Requests {
    private Requests() {}

    static String onQueue(QueueConnection connection) throws JMSException {
        Session server = connection.createQueueSession(false, Session.AUTO_ACKNOWLEDGE);
        TemporaryQueue service = server.createTemporaryQueue();
        serve(server, service);
        QueueSession client = connection.createQueueSession(false, Session.AUTO_ACKNOWLEDGE);
        QueueRequestor requestor = new QueueRequestor(client, service);
        String reply = text(requestor.request(client.createTextMessage("request")));
        requestor.close();
        server.close();
        return reply;
    }

    static String onTopic(TopicConnection connection) throws JMSException {
        Session server = connection.createTopicSession(false, Session.AUTO_ACKNOWLEDGE);
        TemporaryTopic service = server.createTemporaryTopic();
        serve(server, service);
        TopicSession client = connection.createTopicSession(false, Session.AUTO_ACKNOWLEDGE);
        TopicRequestor requestor = new TopicRequestor(client, service);
        String reply = text(requestor.request(client.createTextMessage("request")));
        requestor.close();
        server.close();
        return reply;
    }

    private static void serve(Session server, Destination service) throws JMSException {
        MessageProducer producer = server.createProducer(null);
        server.createConsumer(service).setMessageListener(request -> {
            try {
                producer.send(request.getJMSReplyTo(), server.createTextMessage("reply"));
            } catch (JMSException e) {
                throw new RuntimeException(e);
            }
        });
    }

    private static String text(Message reply) throws JMSException {
        return reply instanceof TextMessage ? ((TextMessage) reply).getText() : null;
    }
}
