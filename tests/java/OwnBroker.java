import jakarta.jms.JMSContext;
import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.Set;
import java.util.TreeMap;
import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.activemq.artemis.api.core.RoutingType;
import org.apache.activemq.artemis.core.config.CoreAddressConfiguration;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.postoffice.QueueBinding;
import org.apache.activemq.artemis.core.security.CheckType;
import org.apache.activemq.artemis.core.security.Role;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.embedded.EmbeddedActiveMQ;
import org.apache.activemq.artemis.core.settings.impl.AddressSettings;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.apache.activemq.artemis.spi.core.security.ActiveMQSecurityManager;

/**
 * A broker as an administrator would run it: with a password and fixed destinations.
 *
 * <p>It prints its port. For each line of input it sends a message to the queue that the line
 * names, if any, and prints what it holds: queues with messages, and all subscriptions.
 */
public final class OwnBroker implements ActiveMQSecurityManager {
    private static final String USER = System.getenv("JMS_USER");
    private static final String PASSWORD = System.getenv("JMS_PASSWORD");

    @Override
    public boolean validateUser(String user, String password) {
        return USER.equals(user) && PASSWORD.equals(password);
    }

    @Override
    public boolean validateUserAndRole(
            String user, String password, Set<Role> roles, CheckType check) {
        return validateUser(user, password);
    }

    public static void main(String[] arguments) throws Exception {
        PrintStream out = System.out;
        System.setOut(System.err);
        ActiveMQServer server = new EmbeddedActiveMQ().setConfiguration(configuration())
                .setSecurityManager(new OwnBroker()).start().getActiveMQServer();
        int port = server.getRemotingService().getAcceptor("clients").getActualPort();
        out.println(port);
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String queue = input.readLine(); queue != null; queue = input.readLine()) {
            if (!queue.isEmpty()) {
                try (var factory = new ActiveMQConnectionFactory("tcp://127.0.0.1:" + port);
                        JMSContext context = factory.createContext(USER, PASSWORD)) {
                    context.createProducer().send(context.createQueue(queue), "an order");
                }
            }
            TreeMap<String, Long> held = new TreeMap<>();
            server.getPostOffice().getAllBindings().map(it -> ((QueueBinding) it).getQueue())
                    .filter(it -> it.getMessageCount() > 0
                            || !it.getName().toString().startsWith("check.q"))
                    .forEach(it -> held.put(it.getName().toString(), it.getMessageCount()));
            out.println(held);
        }
        Runtime.getRuntime().halt(0);
    }

    private static ConfigurationImpl configuration() throws Exception {
        ConfigurationImpl configuration = new ConfigurationImpl();
        configuration.setBrokerInstance(new File("broker"));
        configuration.setPersistenceEnabled(false);
        configuration.setJMXManagementEnabled(false);
        configuration.setMaxDiskUsage(-1);
        configuration.addAcceptorConfiguration("clients", "tcp://127.0.0.1:0");
        configuration.getAddressSettings().put("#",
                new AddressSettings().setAutoCreateQueues(false).setAutoCreateAddresses(false));
        for (int number = 1; number <= 9; number++) {
            configuration.addQueueConfiguration(
                    QueueConfiguration.of("check.q" + number).setRoutingType(RoutingType.ANYCAST));
            configuration.addAddressConfiguration(new CoreAddressConfiguration()
                    .setName("check.t" + number).addRoutingType(RoutingType.MULTICAST));
        }
        return configuration;
    }
}
