package jmscheck;

import java.io.File;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.server.JournalType;
import org.apache.activemq.artemis.core.server.embedded.EmbeddedActiveMQ;
import org.apache.activemq.artemis.core.settings.impl.AddressSettings;

/** Artemis with a file journal. */
public final class ArtemisLauncher {
    private static final String ACCEPTOR = "clients";

    private ArtemisLauncher() {}

    public static void main(String[] arguments) {
        Launcher.run(arguments, ArtemisLauncher::start);
    }

    private static int start(File store) throws Exception {
        ConfigurationImpl configuration = new ConfigurationImpl();
        configuration.setBrokerInstance(store);
        configuration.setSecurityEnabled(false);
        configuration.setJMXManagementEnabled(false);
        configuration.addAcceptorConfiguration(ACCEPTOR, "tcp://" + Launcher.HOST + ":0");
        // Each record reaches the operating system before its call returns, but not the disk.
        configuration.setJournalType(JournalType.NIO);
        configuration.setJournalDatasync(false);
        configuration.setJournalBufferTimeout_NIO(0);
        // By default a disk that is 90% full blocks every send.
        configuration.setMaxDiskUsage(-1);
        configuration.getAddressSettings().put("#", new AddressSettings()
                .setAutoDeleteQueuesDelay(Launcher.IDLE_MILLIS)
                .setAutoDeleteAddressesDelay(Launcher.IDLE_MILLIS));

        EmbeddedActiveMQ broker = new EmbeddedActiveMQ().setConfiguration(configuration).start();
        return broker.getActiveMQServer().getRemotingService().getAcceptor(ACCEPTOR)
                .getActualPort();
    }
}
