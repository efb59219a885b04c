package jmscheck;

import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Semaphore;

/**
 * Runs a broker until standard input ends, and then removes its store.
 *
 * <p>Each line of output is a word and a text: any of {@code product}, {@code departure} and
 * {@code incident}, and then one of {@code ready}, {@code busy}, {@code refused} and
 * {@code failed}. A backup says {@code standby} first, and is ready once it has taken over.
 */
final class Launcher {
    interface Broker {
        /** Starts listening on {@link #HOST}, where port 0 means any, and returns the port. */
        int start(File store, int port, boolean persistent) throws Exception;
    }

    /** The broker has no such setting, or it takes no such value. */
    static final class BadSetting extends Exception {
        private static final long serialVersionUID = 1;

        BadSetting(String problem) {
            super(problem);
        }
    }

    static final String HOST = "127.0.0.1";
    /** The user's. Their names and values are plain words, which need no escaping anywhere. */
    static final Map<String, String> SETTINGS = new TreeMap<>();

    /** In a pair, one of these is the other broker's port. */
    static final Integer BACKUP = Integer.getInteger("jmscheck.backup");
    static final Integer PRIMARY = Integer.getInteger("jmscheck.primary");
    /** What shuts the broker down in order. */
    static volatile AutoCloseable shutdown = () -> {};

    private static final int REMOVAL_TRIES = 20;
    private static final PrintStream OUT = System.out;

    private Launcher() {}

    /**
     * The arguments are the store's folder, the port or 0 for any, whether to persist, and any
     * settings as {@code name=value}. The broker starts at a line break in the input. At an {@code s}
     * it shuts down, and leaves its store.
     */
    static void run(String[] arguments, Broker broker) {
        File store = new File(arguments[0]);
        System.setOut(System.err);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> quit(store, 1)));
        Semaphore go = new Semaphore(0);
        new Thread(() -> {
            try {
                for (int next = System.in.read(); next >= 0; next = System.in.read()) {
                    if (next == 's') {
                        new Thread(Launcher::shutDown).start();
                    }
                    go.release();
                }
            } catch (IOException e) {
                e.printStackTrace();
            }
            quit(store, 0);
        }).start();
        try {
            go.acquire();
            boolean persistent = Boolean.parseBoolean(arguments[2]);
            if (!persistent) {
                departure("The broker's store is switched off (persistent = false).");
            }
            departure("The broker listens on one free port of " + HOST + ", and on no other.");
            if (BACKUP != null) {
                departure("A backup waits on the same store. Whichever broker is ended comes back as"
                        + " the backup.");
            }
            for (String setting : List.of(arguments).subList(3, arguments.length)) {
                String[] parts = setting.split("=", 2);
                SETTINGS.put(parts[0], parts[1]);
                departure("The broker has " + setting + ".");
            }
            say("ready", broker.start(store, Integer.parseInt(arguments[1]), persistent));
        } catch (BadSetting e) {
            refuse(e.getMessage());
        } catch (Throwable e) {
            List<Throwable> causes = causes(e);
            causes.forEach(System.err::println);
            boolean busy = causes.stream().anyMatch(Launcher::isBusyPort);
            say(busy ? "busy" : "failed", causes.get(causes.size() - 1));
            fail();
        }
    }

    private static void shutDown() {
        try {
            shutdown.close();
        } catch (Exception e) {
            e.printStackTrace();
        }
        fail();
    }

    static void standBy(int port) {
        say("standby", port);
    }

    static void product(String name, String release) {
        say("product", release == null ? name : name + " " + release);
    }

    /** Says how the broker differs from what its vendor ships. */
    static void departure(String sentence) {
        say("departure", sentence);
    }

    /** Likewise, unless the user has made one of these settings in its place. */
    static void departureUnlessSet(String sentence, String... settings) {
        if (Arrays.stream(settings).noneMatch(SETTINGS::containsKey)) {
            departure(sentence);
        }
    }

    /** Says what went wrong in a start, even if that succeeds, as the end of a sentence. */
    static void incident(String clause) {
        say("incident", clause);
    }

    /** Whether the release is of this series or a later one. An unknown one counts as new. */
    static boolean isAtLeast(String release, int... series) {
        if (release == null || !release.matches("\\d+\\.\\d+(\\D.*)?")) {
            return true;
        }
        int[] numbers = Arrays.stream(release.split("\\D+")).limit(2)
                .mapToInt(Integer::parseInt).toArray();
        return Arrays.compare(numbers, series) >= 0;
    }

    /** Whether a class whose name begins so was at work in the failure or in one of its causes. */
    static boolean cameFrom(String prefix, Throwable failure) {
        return causes(failure).stream().flatMap(cause -> Arrays.stream(cause.getStackTrace()))
                .anyMatch(frame -> frame.getClassName().startsWith(prefix));
    }

    /** Ends a start that one of the user's settings has failed. */
    static void refuse(String problem) {
        say("refused", problem);
        fail();
    }

    /** The store stays, for another try. */
    static synchronized void fail() {
        Runtime.getRuntime().halt(1);
    }

    /** Netty's native transport throws no BindException. */
    private static boolean isBusyPort(Throwable cause) {
        return cause instanceof BindException
                || String.valueOf(cause.getMessage()).contains("Address already in use");
    }

    static List<Throwable> causes(Throwable failure) {
        List<Throwable> causes = new ArrayList<>();
        for (Throwable it = failure; it != null && !causes.contains(it); it = it.getCause()) {
            causes.add(it);
        }
        return causes;
    }

    private static void say(String word, Object text) {
        OUT.println(word + " " + text.toString().replaceAll("\\s+", " "));
        OUT.flush();
    }

    /** The port if it is free, or for 0 any free one. */
    static int choose(int port) throws IOException {
        try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getByName(HOST))) {
            return socket.getLocalPort();
        }
    }

    /** An orderly stop would spend seconds saving what is about to be deleted. */
    private static synchronized void quit(File store, int status) {
        ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
        // The broker is still running, and may add a file.
        for (int tries = 0; tries < REMOVAL_TRIES && store.exists(); tries++) {
            remove(store);
        }
        Runtime.getRuntime().halt(status);
    }

    private static void remove(File file) {
        File[] children = file.listFiles();
        for (File child : children == null ? new File[0] : children) {
            remove(child);
        }
        file.delete();
    }
}
