package jmscheck;

import java.io.File;
import java.net.URI;
import java.util.List;
import java.util.Map;
import org.apache.activemq.ActiveMQConnectionMetaData;
import org.apache.activemq.broker.BrokerPlugin;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.TransportConnector;
import org.apache.activemq.broker.region.policy.ConstantPendingMessageLimitStrategy;
import org.apache.activemq.broker.region.policy.PolicyEntry;
import org.apache.activemq.broker.region.policy.PolicyMap;
import org.apache.activemq.security.SimpleAuthenticationPlugin;
import org.apache.activemq.store.kahadb.KahaDBPersistenceAdapter;

/** ActiveMQ Classic, with the settings of its conf/activemq.xml. */
public final class ActiveMqLauncher {
    private static final String RELEASE = ActiveMQConnectionMetaData.PROVIDER_VERSION;
    /** Far longer than a trace lasts. */
    private static final int IDLE_MILLIS = 5 * 60_000;
    private static final int PURGE_PERIOD_MILLIS = 30_000;
    private static final int LOCK_POLL_MILLIS = 200;

    private ActiveMqLauncher() {}

    public static void main(String[] arguments) {
        // Otherwise it makes its ids unique by briefly binding a port on every interface.
        System.setProperty("activemq.idgenerator.localport", "1");
        System.setProperty("activemq.idgenerator.hostname", "broker");
        Launcher.run(arguments, ActiveMqLauncher::start);
    }

    private static int start(File store, int wanted, boolean persistent) throws Exception {
        Launcher.product("ActiveMQ Classic", RELEASE);
        int port = Launcher.choose(wanted);
        BrokerService broker = new BrokerService();
        broker.setDataDirectoryFile(store);
        broker.setUseShutdownHook(false);
        int frameMib = Launcher.isAtLeast(RELEASE, 6, 3) ? 10 : 100;
        // As activemq.xml does it. addConnector would listen at once, even in a backup.
        TransportConnector connector = new TransportConnector();
        connector.setUri(new URI("tcp://" + Launcher.HOST + ":" + port
                + "?maximumConnections=1000&wireFormat.maxFrameSize=" + (frameMib << 20)));
        broker.setTransportConnectors(List.of(connector));

        Launcher.departure("The broker has no JMX and no web console.");
        broker.setUseJmx(false);

        Launcher.departure("The broker refuses every named user, and admits anonymous clients.");
        SimpleAuthenticationPlugin login = new SimpleAuthenticationPlugin(List.of());
        login.setAnonymousAccessAllowed(true);
        broker.setPlugins(new BrokerPlugin[] {login});

        // Several of its operations visit every destination, so a long run would grind to a halt.
        Launcher.departureUnlessSet(
                "The broker removes an empty destination after five idle minutes.",
                "schedulePeriodForDestinationPurge", "policyEntry.gcInactiveDestinations",
                "policyEntry.inactiveTimeoutBeforeGC");
        PolicyEntry policy = policy();
        PolicyMap policies = new PolicyMap();
        policies.setDefaultEntry(policy);
        broker.setDestinationPolicy(policies);
        broker.setSchedulePeriodForDestinationPurge(PURGE_PERIOD_MILLIS);

        File kahaDb = new File(store, "kahadb");
        broker.setPersistent(persistent);
        if (persistent) {
            broker.setPersistenceAdapter(store(kahaDb));
        }
        for (Map.Entry<String, String> setting : Launcher.SETTINGS.entrySet()) {
            String name = setting.getKey();
            String element = name.substring(0, name.indexOf('.') + 1);
            Object bean = element.isEmpty() ? broker
                    : element.equals("policyEntry.") ? policy
                    : element.equals("kahaDB.") && persistent ? broker.getPersistenceAdapter()
                    : null;
            Beans.set(bean, name.substring(element.length()), setting, "ActiveMQ " + RELEASE);
        }
        // Any earlier, this would create a default store.
        broker.getSystemUsage().getMemoryUsage().setPercentOfJvmHeap(70);
        Launcher.shutdown = broker::stop;
        if (Launcher.PRIMARY != null) {
            Launcher.standBy(port);
        }
        try {
            // A backup waits in here for the store's lock, and listens only once it has that.
            broker.start();
        } catch (Exception e) {
            if (Launcher.cameFrom("org.apache.activemq.store.kahadb.", e)) {
                KahaDbIndex.remove(kahaDb);
            }
            throw e;
        }
        return port;
    }

    private static PolicyEntry policy() {
        ConstantPendingMessageLimitStrategy backlog = new ConstantPendingMessageLimitStrategy();
        backlog.setLimit(1000);
        PolicyEntry policy = new PolicyEntry();
        // Only topics heed this.
        policy.setPendingMessageLimitStrategy(backlog);
        policy.setGcInactiveDestinations(true);
        policy.setInactiveTimeoutBeforeGC(IDLE_MILLIS);
        return policy;
    }

    private static KahaDBPersistenceAdapter store(File folder) throws Exception {
        KahaDbIndex.watch();
        Launcher.departure("The broker deletes a subscription only from the stores of topics that"
                + " had it, not from those of all topics.");
        KahaDBPersistenceAdapter kahaDb = new ManyTopicsStore();
        kahaDb.setDirectory(folder);
        if (Launcher.BACKUP != null || Launcher.PRIMARY != null) {
            Launcher.departure("The backup tries the store's lock five times a second.");
            kahaDb.getLocker().setLockAcquireSleepInterval(LOCK_POLL_MILLIS);
        }
        return kahaDb;
    }
}
