package jmscheck;

import jakarta.jms.Connection;
import jakarta.jms.ConnectionMetaData;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.Properties;

/** Names a client. Its metadata says nothing of the broker, and may not tell it from another. */
final class Product {
    private static final String OPENMQ = "com.sun.messaging.jmq.jmsclient";
    private static final String RABBITMQ = "com.rabbitmq.jms.client";
    /** Artemis's client calls itself ActiveMQ, so these go by the package of their metadata. */
    private static final Map<String, String> NAMES = Map.of(
            "org.apache.activemq", "ActiveMQ Classic client",
            "org.apache.activemq.artemis.jms.client", "Apache Artemis client",
            "org.apache.qpid.jms", "Qpid JMS",
            OPENMQ, "Eclipse OpenMQ client",
            RABBITMQ, "RabbitMQ JMS");

    private Product() {}

    static String of(Connection connection) throws JMSException {
        ConnectionMetaData data = connection.getMetaData();
        String name = NAMES.get(data.getClass().getPackageName());
        String client = named(name == null ? data.getJMSProviderName() : name, release(data));
        Class<?> outer = connection.getClass();
        try {
            outer = Wrapper.CLASS == null ? outer : Class.forName(Wrapper.CLASS);
        } catch (ClassNotFoundException e) {
            return Wrapper.CLASS + " over " + client;
        }
        if (isPooled(outer)) {
            return named("pooled-jms", recorded(outer, "org.messaginghub/pooled-jms")) + " over " + client;
        }
        String release = outer.getPackage().getImplementationVersion();
        return Wrapper.CLASS == null ? client : named(outer.getSimpleName(), release) + " over " + client;
    }

    /** RabbitMQ's metadata has the release of its AMQP library, and OpenMQ's only a series. */
    private static String release(ConnectionMetaData data) throws JMSException {
        String home = data.getClass().getPackageName();
        if (home.equals(RABBITMQ)) {
            return recorded(data.getClass(), "com.rabbitmq.jms/rabbitmq-jms");
        } else if (!home.equals(OPENMQ)) {
            return data.getProviderVersion();
        }
        try {
            Class<?> version = Class.forName("com.sun.messaging.jmq.Version");
            return (String) version.getMethod("getProductVersion")
                    .invoke(version.getConstructor(boolean.class).newInstance(true));
        } catch (ReflectiveOperationException unknown) {
            return data.getProviderVersion();
        }
    }

    private static boolean isPooled(Class<?> type) {
        return type != null && (type.getName().startsWith("org.messaginghub.pooled.")
                || isPooled(type.getSuperclass()));
    }

    private static String named(String name, String release) {
        return release == null ? name : name + " " + release;
    }

    /** What Maven recorded in the jar of this group and artifact, or null. */
    private static String recorded(Class<?> from, String artifact) {
        String path = "/META-INF/maven/" + artifact + "/pom.properties";
        try (InputStream stream = from.getResourceAsStream(path)) {
            Properties properties = new Properties();
            if (stream != null) {
                properties.load(stream);
            }
            return properties.getProperty("version");
        } catch (IOException unreadable) {
            return null;
        }
    }
}
