package jmscheck;

import java.io.File;
import java.util.Set;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.security.CheckType;
import org.apache.activemq.artemis.core.security.Role;
import org.apache.activemq.artemis.core.server.JournalType;
import org.apache.activemq.artemis.core.server.embedded.EmbeddedActiveMQ;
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
        Launcher.run(arguments, ArtemisLauncher::start);
    }

    private static int start(File store, int port, boolean persistent) throws Exception {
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
        configuration.getAddressSettings().put("#", new AddressSettings()
                .setAutoDeleteQueuesDelay(Launcher.IDLE_MILLIS)
                .setAutoDeleteAddressesDelay(Launcher.IDLE_MILLIS));

        EmbeddedActiveMQ broker = new EmbeddedActiveMQ().setConfiguration(configuration)
                .setSecurityManager(new AnonymousOnly()).start();
        return broker.getActiveMQServer().getRemotingService().getAcceptor(ACCEPTOR)
                .getActualPort();
    }
}
