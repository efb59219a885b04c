package jmscheck;

import java.io.File;
import java.util.List;
import org.apache.activemq.broker.BrokerPlugin;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.TransportConnector;
import org.apache.activemq.broker.region.policy.PolicyEntry;
import org.apache.activemq.broker.region.policy.PolicyMap;
import org.apache.activemq.security.SimpleAuthenticationPlugin;
import org.apache.activemq.store.kahadb.KahaDBPersistenceAdapter;

/** ActiveMQ Classic with a KahaDB store. */
public final class ActiveMqLauncher {
    private static final int PURGE_PERIOD_MILLIS = 30_000;
    private static final int JOURNAL_BYTES = 16 << 20;

    private ActiveMqLauncher() {}

    public static void main(String[] arguments) {
        // Otherwise it makes its ids unique by briefly binding a port on every interface.
        System.setProperty("activemq.idgenerator.localport", "1");
        System.setProperty("activemq.idgenerator.hostname", "broker");
        System.setProperty("org.apache.activemq.kahaDB.files.skipMetadataUpdate", "true");
        Launcher.run(arguments, ActiveMqLauncher::start);
    }

    private static int start(File store, int port, boolean persistent) throws Exception {
        KahaDBPersistenceAdapter kahaDb = new ManyTopicsStore();
        kahaDb.setDirectory(new File(store, "kahadb"));
        // The journal keeps its disk syncs: without them it answers before it has even written.
        // They cost least in a file that has its blocks already.
        kahaDb.setPreallocationStrategy("zeros");
        kahaDb.setJournalMaxFileLength(JOURNAL_BYTES);
        kahaDb.setEnableIndexDiskSyncs(false);

        PolicyEntry policy = new PolicyEntry();
        policy.setGcInactiveDestinations(true);
        policy.setInactiveTimeoutBeforeGC(Launcher.IDLE_MILLIS);
        PolicyMap policies = new PolicyMap();
        policies.setDefaultEntry(policy);

        SimpleAuthenticationPlugin login = new SimpleAuthenticationPlugin(List.of());
        login.setAnonymousAccessAllowed(true);

        BrokerService broker = new BrokerService();
        broker.setDataDirectoryFile(store);
        broker.setPersistent(persistent);
        if (persistent) {
            broker.setPersistenceAdapter(kahaDb);
        }
        broker.setDestinationPolicy(policies);
        broker.setSchedulePeriodForDestinationPurge(PURGE_PERIOD_MILLIS);
        broker.setAdvisorySupport(false);
        broker.setPlugins(new BrokerPlugin[] {TemporaryAdvisories::new, login});
        broker.setUseJmx(false);
        broker.setUseShutdownHook(false);
        TransportConnector connector = broker.addConnector("tcp://" + Launcher.HOST + ":" + port);
        try {
            broker.start();
        } catch (RuntimeException e) {
            // A kill can corrupt the index. KahaDB rebuilds it from the journal if it notices, and
            // otherwise fails here. The next try finds no index, and rebuilds it.
            for (String name : List.of("db.data", "db.redo", "db.free")) {
                new File(kahaDb.getDirectory(), name).delete();
            }
            throw e;
        }
        return connector.getServer().getSocketAddress().getPort();
    }
}
