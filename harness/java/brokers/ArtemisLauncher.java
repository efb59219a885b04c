package jmscheck;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.activemq.artemis.core.config.Configuration;
import org.apache.activemq.artemis.core.config.FileDeploymentManager;
import org.apache.activemq.artemis.core.config.impl.FileConfiguration;
import org.apache.activemq.artemis.core.security.CheckType;
import org.apache.activemq.artemis.core.security.Role;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
import org.apache.activemq.artemis.core.server.JournalType;
import org.apache.activemq.artemis.core.server.impl.ActiveMQServerImpl;
import org.apache.activemq.artemis.spi.core.security.ActiveMQSecurityManager;
import org.apache.activemq.artemis.utils.VersionLoader;

/** Artemis, with the settings that its release's {@code artemis create} puts in broker.xml. */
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

    private static final String RELEASE = VersionLoader.getVersion().getFullVersion();
    private static final String ACCEPTOR = "artemis";

    private ArtemisLauncher() {}

    public static void main(String[] arguments) {
        // Its OpenWire support would make ids unique by briefly binding a port on every interface.
        System.setProperty("activemq.idgenerator.localport", "1");
        System.setProperty("activemq.idgenerator.hostname", "broker");
        Launcher.run(arguments, ArtemisLauncher::start);
    }

    private static int start(File store, int wanted, boolean persistent) throws Exception {
        Launcher.product("Apache Artemis", RELEASE);
        int port = Launcher.choose(wanted);
        Configuration configuration = shipped(store, port);
        configuration.setPersistenceEnabled(persistent);

        Launcher.departure("The broker has no JMX and no web console.");
        configuration.setJMXManagementEnabled(false);
        if (persistent) {
            Launcher.departure("The broker writes its journal through NIO, with the default buffer"
                    + " timeout (as after `artemis create --nio --no-autotune`).");
            configuration.setJournalType(JournalType.NIO);
        }
        Launcher.departure("The broker does not block sends when the disk is 90% full.");
        configuration.setMaxDiskUsage(-1);
        Launcher.departure("The broker refuses every named user, and admits anonymous clients.");
        ActiveMQServer broker = new ActiveMQServerImpl(configuration, new AnonymousOnly());

        // It throws no failure to start.
        AtomicReference<Exception> failure = new AtomicReference<>();
        broker.registerActivationFailureListener(failure::set);
        broker.start();
        if (!broker.isActive() || !broker.getRemotingService().getAcceptor(ACCEPTOR).isStarted()) {
            // This throws if somebody has taken the port meanwhile.
            Launcher.choose(failure.get() == null ? port : 0);
            throw new IllegalStateException("Artemis did not start", failure.get());
        }
        return port;
    }

    /** What differs from an embedded broker's defaults. The XML has changed less than the API. */
    private static Configuration shipped(File store, int port) throws Exception {
        String acceptor = "tcp://" + Launcher.HOST + ":" + port
                + "?tcpSendBufferSize=1048576;tcpReceiveBufferSize=1048576"
                + ";amqpCredits=1000;amqpLowCredits=300";
        String everyAddress = "<dead-letter-address>DLQ</dead-letter-address>"
                + "<expiry-address>ExpiryQueue</expiry-address>";
        if (Launcher.isAtLeast(RELEASE, 2, 18)) {
            acceptor += ";supportAdvisory=false;suppressInternalManagementObjects=false";
            everyAddress += "<auto-delete-queues>false</auto-delete-queues>"
                    + "<auto-delete-addresses>false</auto-delete-addresses>";
        }
        boolean limitsRecords = Arrays.stream(Configuration.class.getMethods())
                .anyMatch(method -> method.getName().equals("setMaxRedeliveryRecords"));
        String xml = "<configuration xmlns='urn:activemq'><core xmlns='urn:activemq:core'>"
                + (limitsRecords ? "<max-redelivery-records>1</max-redelivery-records>" : "")
                + "<journal-pool-files>10</journal-pool-files>"
                + "<critical-analyzer-policy>HALT</critical-analyzer-policy>"
                + "<acceptors><acceptor name='" + ACCEPTOR + "'>" + acceptor + "</acceptor>"
                + "</acceptors><address-settings><address-setting match='#'>" + everyAddress
                + "</address-setting></address-settings>"
                + "<addresses>" + queue("DLQ") + queue("ExpiryQueue") + "</addresses>"
                + "</core></configuration>";

        Path file = Files.writeString(store.toPath().resolve("broker.xml"), xml);
        FileConfiguration configuration = new FileConfiguration();
        new FileDeploymentManager(file.toUri().toString()).addDeployable(configuration)
                .readConfiguration();
        configuration.setBrokerInstance(store);
        return configuration;
    }

    private static String queue(String name) {
        return "<address name='" + name + "'><anycast><queue name='" + name + "'/></anycast>"
                + "</address>";
    }
}
