package jmscheck;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.qpid.server.SystemLauncher;
import org.apache.qpid.server.SystemLauncherListener.DefaultSystemLauncherListener;
import org.apache.qpid.server.configuration.CommonProperties;
import org.apache.qpid.server.model.Broker;
import org.apache.qpid.server.model.BrokerModel;
import org.apache.qpid.server.model.State;
import org.apache.qpid.server.model.SystemConfig;
import org.apache.qpid.server.model.VirtualHost;

/** Apache Qpid Broker-J, with the AMQP port, the user and the virtual host that it ships with. */
public final class BrokerJLauncher extends DefaultSystemLauncherListener {
    private SystemConfig<?> system;
    private RuntimeException failure;

    private BrokerJLauncher() {}

    public static void main(String[] arguments) {
        Launcher.run(arguments, new BrokerJLauncher()::start);
    }

    @Override
    public void onContainerResolve(SystemConfig<?> resolved) {
        system = resolved;
    }

    @Override
    public void errorOnStartup(RuntimeException cause) {
        failure = cause;
    }

    private int start(File store, int wanted, boolean persistent) throws Exception {
        // The model loads Derby, which would otherwise write its log to the working folder.
        System.setProperty("derby.system.home", store.getPath());
        System.setProperty(SystemConfig.PROPERTY_QPID_WORK, store.getPath());
        // The broker ignores a context variable that it does not know.
        Map<String, String> known = BrokerModel.getInstance().getTypeRegistry().getDefaultContext();
        for (String name : Launcher.SETTINGS.keySet()) {
            if (!known.containsKey(name)) {
                throw new Launcher.BadSetting("Broker-J has no context variable `" + name + "`");
            }
        }
        Launcher.product("Apache Qpid Broker-J", CommonProperties.getReleaseVersion());
        int port = Launcher.choose(wanted);
        Path configuration = store.toPath().resolve("initial-config.json");
        Files.writeString(configuration, json(broker(port)));
        Launcher.SETTINGS.forEach(System::setProperty);
        System.setProperty("jmscheck.host", json(host()));
        new SystemLauncher(this).startup(Map.of(
                SystemConfig.TYPE, "JSON",
                SystemConfig.INITIAL_CONFIGURATION_LOCATION, configuration.toUri().toString(),
                SystemConfig.STARTUP_LOGGED_TO_SYSTEM_OUT, false));
        if (failure != null) {
            throw failure;
        }
        // The broker stays up without a virtual host that has failed.
        VirtualHost<?> host = ((Broker<?>) system.getContainer())
                .findDefautVirtualHostNode().getVirtualHost();
        if (host == null || host.getState() != State.ACTIVE) {
            throw new IllegalStateException("Broker-J's virtual host did not start");
        }
        Launcher.departure("The broker saves one durable link at a time, so that Derby does not deadlock.");
        SerialLinkStore.install(host);
        return port;
    }

    private static String broker(int port) {
        Launcher.departure("The broker has no web console and writes no log.");
        Launcher.departure("The broker does not offer SCRAM, which would slow each connection.");
        // The client logs in at a connection's first use, which a trace may put off.
        Launcher.departure("The broker waits ten minutes for a log-in, not ten seconds.");
        return "{'name': 'broker', 'modelVersion': '" + BrokerModel.MODEL_VERSION + "',"
                + "'context': {'connection.maximumAuthenticationDelay': '600000'},"
                + "'authenticationproviders': [{'name': 'plain', 'type': 'Plain',"
                + "  'disabledMechanisms': ['SCRAM-SHA-1', 'SCRAM-SHA-256'],"
                + "  'users': [{'name': 'guest', 'type': 'managed', 'password': 'guest'}]}],"
                + "'ports': [{'name': 'AMQP', 'authenticationProvider': 'plain',"
                + "  'bindingAddress': '" + Launcher.HOST + "', 'port': " + port + ","
                + "  'virtualhostaliases': [{'name': 'host', 'type': 'hostnameAlias'}]}],"
                + "'virtualhostnodes': [{'name': 'default', 'type': 'DERBY',"
                + "  'defaultVirtualHostNode': true,"
                + "  'virtualHostInitialConfiguration': '${jmscheck.host}'}]}";
    }

    private static String host() {
        Launcher.departure("The broker keeps queues and messages in Derby, not in JSON and Berkeley DB.");
        Launcher.departure("The broker creates a queue on first use, if its name begins with queue.");
        // Any wider pattern would bring a deleted temporary queue back.
        return "{'type': 'ProvidedStore', 'nodeAutoCreationPolicies': [{'pattern': 'queue[.].*',"
                + "'nodeType': 'Queue', 'createdOnPublish': true, 'createdOnConsume': true,"
                + "'attributes': {'durable': true}}]}";
    }

    /** The releases differ in their JSON library. */
    private static String json(String withApostrophes) {
        return withApostrophes.replace('\'', '"');
    }
}
