package jmscheck;

import java.io.File;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.TransportConnector;
import org.apache.activemq.broker.region.policy.PolicyEntry;
import org.apache.activemq.broker.region.policy.PolicyMap;
import org.apache.activemq.store.kahadb.KahaDBPersistenceAdapter;

/** ActiveMQ Classic with a KahaDB store. */
public final class ActiveMqLauncher {
    private static final int PURGE_PERIOD_MILLIS = 30_000;

    private ActiveMqLauncher() {}

    public static void main(String[] arguments) {
        // Otherwise it makes its ids unique by briefly binding a port on every interface.
        System.setProperty("activemq.idgenerator.localport", "1");
        System.setProperty("activemq.idgenerator.hostname", "broker");
        Launcher.run(arguments, ActiveMqLauncher::start);
    }

    private static int start(File store) throws Exception {
        KahaDBPersistenceAdapter kahaDb = new ManyTopicsStore();
        kahaDb.setDirectory(new File(store, "kahadb"));
        kahaDb.setJournalDiskSyncStrategy("never");
        kahaDb.setEnableIndexDiskSyncs(false);
        kahaDb.setEnableIndexRecoveryFile(false);

        PolicyEntry policy = new PolicyEntry();
        policy.setGcInactiveDestinations(true);
        policy.setInactiveTimeoutBeforeGC(Launcher.IDLE_MILLIS);
        PolicyMap policies = new PolicyMap();
        policies.setDefaultEntry(policy);

        BrokerService broker = new BrokerService();
        broker.setDataDirectoryFile(store);
        broker.setPersistenceAdapter(kahaDb);
        broker.setDestinationPolicy(policies);
        broker.setSchedulePeriodForDestinationPurge(PURGE_PERIOD_MILLIS);
        broker.setAdvisorySupport(false);
        broker.setUseJmx(false);
        broker.setUseShutdownHook(false);
        TransportConnector connector = broker.addConnector("tcp://" + Launcher.HOST + ":0");
        broker.start();
        return connector.getServer().getSocketAddress().getPort();
    }
}
