package jmscheck;

import java.io.BufferedReader;
import java.io.DataInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A private node of the installed RabbitMQ, which lives no longer than this process. */
public final class RabbitMqLauncher {
    /** Debian's script on the PATH would run the system's node, as the system's user. */
    private static final String DEBIAN_SERVER = "/usr/lib/rabbitmq/bin/rabbitmq-server";
    private static final int POLL_MILLIS = 50;
    private static final int GREETING_MILLIS = 10_000;
    private static final byte[] AMQP_0_9_1 = {'A', 'M', 'Q', 'P', 0, 0, 9, 1};
    /** The field `version` of the server's properties: its name, type and length, and its text. */
    private static final Pattern VERSION = Pattern.compile("(?s)\7versionS\0\0\0(.)");
    /** The text of an error in the node's log, without its colours. */
    private static final Pattern ERROR = Pattern.compile("\\[error\\] <[\\d.]+> ([^\\e]*)");
    private static final String BAD_CONFIGURATION = "failed_to_prepare_configuration";

    /** The node's input ends with this process, even by a kill. It then halts, saving nothing. */
    private static final String HALT_WITH_INPUT = "spawn(fun() -> open_port({fd, 0, 1}, [in, eof]),"
            + " receive {_, eof} -> halt(1, [{flush, false}]) end end)";

    private RabbitMqLauncher() {}

    public static void main(String[] arguments) {
        Launcher.run(arguments, RabbitMqLauncher::start);
    }

    private static int start(File store, int wanted, boolean persistent) throws Exception {
        String named = System.getenv().getOrDefault("JMSCHECK_RABBITMQ_SERVER", DEBIAN_SERVER);
        // The node runs in its store.
        String server = new File(named).getAbsolutePath();
        if (!new File(server).canExecute()) {
            throw new IOException("there is no " + server + "; install the package"
                    + " rabbitmq-server, or set JMSCHECK_RABBITMQ_SERVER to its start script");
        }
        Path folder = store.toPath();
        awaitPredecessor(folder.resolve("pid"));
        int port = Launcher.choose(wanted);
        List<String> lines = new ArrayList<>();
        lines.add("listeners.tcp.1 = " + Launcher.HOST + ":" + port);
        Launcher.SETTINGS.forEach((name, value) -> lines.add(name + " = " + value));
        Files.write(folder.resolve("rabbitmq.conf"), lines);
        Launcher.departure("The broker has the JMS topic exchange plugin, which selectors need.");
        Files.writeString(folder.resolve("plugins"), "[rabbitmq_jms_topic_exchange].");

        Launcher.departure("The broker starts no epmd, and does not listen for other nodes.");
        // A node that has its name already starts no epmd.
        ProcessBuilder builder = new ProcessBuilder(server, "-sname", "jmscheck@localhost",
                "-start_epmd", "false", "-dist_listen", "false", "-erl_epmd_port", "" + port,
                // Its syslog library opens a socket, even when nothing logs there.
                "-syslog", "protocol", "{rfc3164,udp,[{ip,{127,0,0,1}}]}");
        Map<String, String> environment = builder.environment();
        environment.keySet().removeIf(name -> name.matches("(RABBITMQ|ERL)_.*"));
        Map.of("HOME", "",
                "RABBITMQ_CONF_ENV_FILE", "absent.conf",
                "RABBITMQ_ADVANCED_CONFIG_FILE", "absent.config",
                "RABBITMQ_CONFIG_FILE", "rabbitmq.conf",
                "RABBITMQ_ENABLED_PLUGINS_FILE", "plugins",
                "RABBITMQ_MNESIA_BASE", "data",
                "RABBITMQ_LOG_BASE", "log",
                "RABBITMQ_PID_FILE", "pid")
                .forEach((name, file) -> environment.put(name, folder.resolve(file).toString()));
        environment.put("RABBITMQ_NODENAME", "jmscheck@localhost");
        // The script then becomes the node, which inherits the input.
        environment.put("RABBITMQ_ALLOW_INPUT", "true");
        // Each minute the node runs another Erlang node, only so that it starts an epmd.
        environment.put("ERL_AFLAGS", "-start_epmd false -noinput -eval '" + HALT_WITH_INPUT + "'");
        environment.put("ERL_CRASH_DUMP_SECONDS", "0");
        builder.directory(store).redirectErrorStream(true);

        Process node = builder.start();
        new Thread(() -> relayUntilExit(node)).start();
        Launcher.product("RabbitMQ", awaitRelease(port));
        return port;
    }

    /** Two nodes must never share the store. One that has ended has no command, even unreaped. */
    private static void awaitPredecessor(Path pidFile) throws Exception {
        if (Files.exists(pidFile)) {
            long pid = Long.parseLong(Files.readString(pidFile).trim());
            while (ProcessHandle.of(pid).flatMap(node -> node.info().command()).isPresent()) {
                Thread.sleep(POLL_MILLIS);
            }
        }
    }

    private static void relayUntilExit(Process node) {
        String complaint = null;
        try (BufferedReader lines = new BufferedReader(
                new InputStreamReader(node.getInputStream(), StandardCharsets.UTF_8))) {
            for (String line; (line = lines.readLine()) != null; ) {
                System.err.println(line);
                Matcher error = ERROR.matcher(line);
                if (complaint == null && error.find()
                        && Launcher.SETTINGS.keySet().stream().anyMatch(line::contains)) {
                    complaint = error.group(1);
                }
                if (complaint != null && line.contains(BAD_CONFIGURATION)) {
                    Launcher.refuse("RabbitMQ says: " + complaint);
                }
            }
        } catch (IOException e) {
            e.printStackTrace();
        }
        Launcher.fail();
    }

    /** Waits until the node greets a client, and gives the release that it names then. */
    private static String awaitRelease(int port) throws InterruptedException {
        while (true) {
            try (Socket socket = new Socket(Launcher.HOST, port)) {
                socket.setSoTimeout(GREETING_MILLIS);
                socket.getOutputStream().write(AMQP_0_9_1);
                DataInputStream frame = new DataInputStream(socket.getInputStream());
                // The frame's type and channel come before its length.
                frame.readFully(new byte[3]);
                String greeting =
                        new String(frame.readNBytes(frame.readInt()), StandardCharsets.ISO_8859_1);
                Matcher field = VERSION.matcher(greeting);
                return field.find()
                        ? greeting.substring(field.end(), field.end() + field.group(1).charAt(0))
                        : null;
            } catch (IOException notYet) {
                Thread.sleep(POLL_MILLIS);
            }
        }
    }
}
