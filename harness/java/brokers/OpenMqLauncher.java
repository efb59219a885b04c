package jmscheck;

import com.sun.messaging.jmq.jmsserver.Broker;
import com.sun.messaging.jmq.jmsserver.cluster.api.NoClusterManager;
import java.io.File;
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

        int port = Launcher.choose(wanted);
        Stream<String> settings = Stream.of(
                "hostname=" + Launcher.HOST,
                // Clients go straight to this service, so that a proxy can stand between.
                "service.activelist=jms",
                "jms.tcp.port=" + port,
                "portmapper.bind=false",
                // A successor takes over the lock file because that names the same port.
                "portmapper.port=" + port,
                "cluster.manager.class=" + NoClusterManager.class.getName(),
                "jmx.enabled=false",
                // With this log, the broker often cannot start again after a kill.
                "persist.file.newTxnLog.enabled=false",
                "autocreate.reaptime=" + Launcher.IDLE_MILLIS / 1000,
                // Two for each connection.
                "jms.max_threads=10000");
        Throwable failure = new IllegalStateException("OpenMQ did not start");
        String[] options = settings.map(it -> "-Dimq." + it).toArray(String[]::new);
        if (Broker.brokerMain(options, failure) != null) {
            throw new Exception(failure);
        }
        Broker.getBroker().removeBrokerShutdownHook();
        return port;
    }
}
