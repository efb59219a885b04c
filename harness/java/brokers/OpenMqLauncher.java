package jmscheck;

import com.sun.messaging.jmq.Version;
import com.sun.messaging.jmq.jmsserver.Broker;
import com.sun.messaging.jmq.jmsserver.cluster.api.NoClusterManager;
import java.io.File;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Eclipse OpenMQ with its file store, from the jars of an unpacked distribution. */
public final class OpenMqLauncher {
    private OpenMqLauncher() {}

    public static void main(String[] arguments) {
        Launcher.run(arguments, OpenMqLauncher::start);
    }

    private static int start(File store, int wanted, boolean persistent) throws Exception {
        File jar = new File(
                Broker.class.getProtectionDomain().getCodeSource().getLocation().toURI());
        File home = jar.getParentFile().getParentFile();
        System.setProperty("imq.home", home.getPath());
        System.setProperty("imq.libhome", new File(home, "lib").getPath());
        System.setProperty("imq.etchome", new File(home, "etc").getPath());
        System.setProperty("imq.varhome", store.getPath());

        Launcher.product("Eclipse OpenMQ", new Version().getProductVersion());
        int port = Launcher.choose(wanted);
        Launcher.departure("The broker runs only its jms service, to which clients go straight: it"
                + " has no port mapper, admin service, cluster service or JMX.");
        Launcher.departure("The broker may have 10,000 threads, not 1,000.");
        Launcher.departureUnlessSet("A transaction may have 10,000 receipts and sends, not 100 and"
                + " 1,000.", "imq.transaction.consumer.maxNumMsgs",
                "imq.transaction.producer.maxNumMsgs");
        Stream<String> settings = Stream.of(
                "hostname=" + Launcher.HOST,
                // A proxy could not stand between if the port mapper named the port.
                "service.activelist=jms",
                "jms.tcp.port=" + port,
                "portmapper.bind=false",
                // A successor takes over the lock file because that names the same port.
                "portmapper.port=" + port,
                "cluster.manager.class=" + NoClusterManager.class.getName(),
                "jmx.enabled=false",
                // Two for each connection of the many traces that run at once.
                "jms.max_threads=10000",
                "transaction.consumer.maxNumMsgs=10000",
                "transaction.producer.maxNumMsgs=10000");
        Throwable failure = new IllegalStateException("OpenMQ did not start");
        String[] options = Stream.concat(settings.map(it -> "-Dimq." + it), usersOptions(home))
                .toArray(String[]::new);
        if (Broker.brokerMain(options, failure) != null) {
            File log = new File(store, "instances/imqbroker/fs370/txnlog");
            // After a kill, it sometimes cannot replay this log, however often it tries.
            if (Launcher.cameFrom("com.sun.messaging.jmq.jmsserver.persist.", failure)
                    && log.delete()) {
                Launcher.incident("jmscheck removed the transaction log on which the broker could"
                        + " not start, and with it any work that only the log held.");
            }
            throw new Exception(failure);
        }
        Broker.getBroker().removeBrokerShutdownHook();
        return port;
    }

    /** The broker ignores a name that it does not know. Its defaults list them, some as comments. */
    private static Stream<String> usersOptions(File home) throws Exception {
        Path file = home.toPath().resolve("lib/props/broker/default.properties");
        String defaults = Files.readString(file, StandardCharsets.ISO_8859_1);
        for (String name : Launcher.SETTINGS.keySet()) {
            String line = "(?m)^#? *" + Pattern.quote(name) + " *=";
            if (!Pattern.compile(line).matcher(defaults).find()) {
                throw new Launcher.BadSetting("OpenMQ's default.properties has no `" + name + "`");
            }
        }
        return Launcher.SETTINGS.entrySet().stream().map(it -> "-D" + it);
    }
}
