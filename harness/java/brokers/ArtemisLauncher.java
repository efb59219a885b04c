package jmscheck;

import java.io.File;
import java.util.Set;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.security.CheckType;
import org.apache.activemq.artemis.core.security.Role;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.JournalType;
import org.apache.activemq.artemis.core.server.impl.ActiveMQServerImpl;
import org.apache.activemq.artemis.core.settings.impl.AddressSettings;
import org.apache.activemq.artemis.spi.core.security.ActiveMQSecurityManager;

/** Artemis with a file journal. */
public final class ArtemisLauncher {
    /** Lets anonymous clients do anything, and knows no user. */
    private static final class AnonymousOnly implements ActiveMQSecurityManager {
        @Override
        public boolean validateUser(String user, String password) {
            return user == null;
        }

        @Override
        public boolean validateUserAndRole(
                String user, String password, Set<Role> roles, CheckType check) {
            return user == null;
        }
    }

    private static final String ACCEPTOR = "clients";

    private ArtemisLauncher() {}

    public static void main(String[] arguments) {
        // Its OpenWire support would make ids unique by briefly binding a port on every interface.
        System.setProperty("activemq.idgenerator.localport", "1");
        System.setProperty("activemq.idgenerator.hostname", "broker");
        Launcher.run(arguments, ArtemisLauncher::start);
    }

    private static int start(File store, int wanted, boolean persistent) throws Exception {
        int port = Launcher.choose(wanted);
        ConfigurationImpl configuration = new ConfigurationImpl();
        configuration.setBrokerInstance(store);
        configuration.setPersistenceEnabled(persistent);
        configuration.setJMXManagementEnabled(false);
        configuration.addAcceptorConfiguration(ACCEPTOR, "tcp://" + Launcher.HOST + ":" + port);
        // Each record reaches the operating system before its call returns, but not the disk.
        configuration.setJournalType(JournalType.NIO);
        configuration.setJournalDatasync(false);
        configuration.setJournalBufferTimeout_NIO(0);
        // By default a disk that is 90% full blocks every send.
        configuration.setMaxDiskUsage(-1);

        ActiveMQServer broker = new ActiveMQServerImpl(configuration, new AnonymousOnly());
        // The configuration's method for this has a different name in older releases.
        broker.getAddressSettingsRepository().addMatch("#", new AddressSettings()
                .setAutoDeleteQueuesDelay(Launcher.IDLE_MILLIS)
                .setAutoDeleteAddressesDelay(Launcher.IDLE_MILLIS));
        broker.start();
        // It only logs a failure to start.
        if (!broker.isActive() || !broker.getRemotingService().getAcceptor(ACCEPTOR).isStarted()) {
            throw new IllegalStateException("Artemis did not start on port " + port);
        }
        return port;
    }
}
