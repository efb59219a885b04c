package jmscheck;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.activemq.artemis.core.config.Configuration;
import org.apache.activemq.artemis.core.config.FileDeploymentManager;
import org.apache.activemq.artemis.core.config.impl.FileConfiguration;
import org.apache.activemq.artemis.core.security.CheckType;
import org.apache.activemq.artemis.core.security.Role;
import org.apache.activemq.artemis.core.server.ActiveMQServer;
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
    private static final int POLL_MILLIS = 50;
    /** Begins the name of a setting that goes in the address-setting for all addresses. */
    private static final String EVERY_ADDRESS = "address-setting.";
    /** XML Schema's code for an element that may not stand where it does. */
    private static final String UNKNOWN_ELEMENT = "cvc-complex-type.2.4.";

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
        Configuration configuration = configuration(store, port, persistent);
        configuration.setPersistenceEnabled(persistent);

        Launcher.departure("The broker has no JMX and no web console.");
        configuration.setJMXManagementEnabled(false);
        Launcher.departure("The broker refuses every named user, and admits anonymous clients.");
        ActiveMQServer broker = new ActiveMQServerImpl(configuration, new AnonymousOnly());

        // It throws no failure to start.
        AtomicReference<Exception> failure = new AtomicReference<>();
        broker.registerActivationFailureListener(failure::set);
        Launcher.shutdown = broker::stop;
        broker.start();
        if (Launcher.PRIMARY != null) {
            awaitTakeover((ActiveMQServerImpl) broker, failure, port);
        }
        if (!broker.isActive() || !broker.getRemotingService().getAcceptor(ACCEPTOR).isStarted()) {
            // This throws if somebody has taken the port meanwhile.
            Launcher.choose(failure.get() == null ? port : 0);
            throw new IllegalStateException("Artemis did not start", failure.get());
        }
        return port;
    }

    private static void awaitTakeover(ActiveMQServerImpl broker, AtomicReference<Exception> failure,
            int port) throws InterruptedException {
        // Until it has announced itself, clients do not know where to fail over to.
        while (failure.get() == null && !broker.isActive() && (broker.getBackupManager() == null
                || !broker.getBackupManager().isBackupAnnounced())) {
            Thread.sleep(POLL_MILLIS);
        }
        Launcher.standBy(port);
        while (failure.get() == null && !(broker.isActive()
                && broker.getRemotingService().getAcceptor(ACCEPTOR) != null
                && broker.getRemotingService().getAcceptor(ACCEPTOR).isStarted())) {
            Thread.sleep(POLL_MILLIS);
        }
    }

    /** What makes it one of a pair on a shared store, with static connectors and no discovery. */
    private static String pairing(File store, int port) {
        Integer other = Launcher.PRIMARY == null ? Launcher.BACKUP : Launcher.PRIMARY;
        if (other == null) {
            return "";
        }
        boolean isNew = Launcher.isAtLeast(RELEASE, 2, 32);
        String role = Launcher.PRIMARY == null
                ? (isNew ? "primary" : "master") : (isNew ? "backup" : "slave");
        return "<connectors>" + connector("own", port) + connector("other", other) + "</connectors>"
                + "<cluster-user>pair</cluster-user>"
                + "<cluster-password>" + store.getName() + "</cluster-password>"
                + "<cluster-connections><cluster-connection name='pair'>"
                + "<connector-ref>own</connector-ref>"
                + "<static-connectors><connector-ref>other</connector-ref></static-connectors>"
                + "</cluster-connection></cluster-connections>"
                + "<ha-policy><shared-store><" + role + ">"
                + "<failover-on-shutdown>true</failover-on-shutdown>"
                + (Launcher.PRIMARY == null ? "" : "<allow-failback>false</allow-failback>")
                + "</" + role + "></shared-store></ha-policy>";
    }

    private static String connector(String name, int port) {
        return "<connector name='" + name + "'>tcp://" + Launcher.HOST + ":" + port + "</connector>";
    }

    /** What differs from an embedded broker's defaults. The XML has changed less than the API. */
    private static Configuration configuration(File store, int port, boolean persistent)
            throws Exception {
        String acceptor = "tcp://" + Launcher.HOST + ":" + port
                + "?tcpSendBufferSize=1048576;tcpReceiveBufferSize=1048576"
                + ";amqpCredits=1000;amqpLowCredits=300";
        Map<String, String> settings = new TreeMap<>(Map.of(
                "journal-pool-files", "10",
                "critical-analyzer-policy", "HALT",
                EVERY_ADDRESS + "dead-letter-address", "DLQ",
                EVERY_ADDRESS + "expiry-address", "ExpiryQueue"));
        if (Launcher.isAtLeast(RELEASE, 2, 18)) {
            acceptor += ";supportAdvisory=false;suppressInternalManagementObjects=false";
            settings.put(EVERY_ADDRESS + "auto-delete-queues", "false");
            settings.put(EVERY_ADDRESS + "auto-delete-addresses", "false");
        }
        if (Arrays.stream(Configuration.class.getMethods())
                .anyMatch(method -> method.getName().equals("setMaxRedeliveryRecords"))) {
            settings.put("max-redelivery-records", "1");
        }
        if (persistent) {
            Launcher.departureUnlessSet("The broker writes its journal through NIO, with the"
                    + " default buffer timeout (as after `artemis create --nio --no-autotune`).",
                    "journal-type", "journal-buffer-timeout");
        }
        settings.put("journal-type", "NIO");
        Launcher.departureUnlessSet("The broker does not block sends when the disk is 90% full.",
                "max-disk-usage");
        settings.put("max-disk-usage", "-1");

        // One at a time, so that a refusal can name its setting.
        Configuration configuration = read(store, port, acceptor, settings);
        for (Map.Entry<String, String> setting : Launcher.SETTINGS.entrySet()) {
            settings.put(setting.getKey(), setting.getValue());
            try {
                configuration = read(store, port, acceptor, settings);
            } catch (Exception e) {
                throw refusal(setting.getKey(), e);
            }
        }
        return configuration;
    }

    /** This checks the XML against the release's schema. */
    private static Configuration read(
            File store, int port, String acceptor, Map<String, String> settings) throws Exception {
        StringBuilder core = new StringBuilder(pairing(store, port));
        StringBuilder everyAddress = new StringBuilder();
        settings.forEach((name, value) -> {
            boolean isOfAddress = name.startsWith(EVERY_ADDRESS);
            String element = name.substring(isOfAddress ? EVERY_ADDRESS.length() : 0);
            (isOfAddress ? everyAddress : core)
                    .append("<" + element + ">" + value + "</" + element + ">");
        });
        String xml = "<configuration xmlns='urn:activemq'><core xmlns='urn:activemq:core'>" + core
                + "<acceptors><acceptor name='" + ACCEPTOR + "'>" + acceptor + "</acceptor>"
                + "</acceptors><address-settings><address-setting match='#'>" + everyAddress
                + "</address-setting></address-settings>"
                + "<addresses>" + queue("DLQ") + queue("ExpiryQueue") + "</addresses>"
                + "</core></configuration>";

        Path file = Files.writeString(store.toPath().resolve("broker-" + port + ".xml"), xml);
        FileConfiguration configuration = new FileConfiguration();
        new FileDeploymentManager(file.toUri().toString()).addDeployable(configuration)
                .readConfiguration();
        configuration.setBrokerInstance(store);
        return configuration;
    }

    private static Launcher.BadSetting refusal(String name, Exception failure) {
        List<Throwable> causes = Launcher.causes(failure);
        String reason = String.valueOf(causes.get(causes.size() - 1).getMessage());
        return new Launcher.BadSetting("Artemis " + RELEASE + (reason.contains(UNKNOWN_ELEMENT)
                ? " has no setting `" + name + "`"
                : " refused `" + name + "`: " + reason));
    }

    private static String queue(String name) {
        return "<address name='" + name + "'><anycast><queue name='" + name + "'/></anycast>"
                + "</address>";
    }
}
