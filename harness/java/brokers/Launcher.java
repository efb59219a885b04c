package jmscheck;

import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.Semaphore;

/** Runs a broker until standard input ends, and then removes its store. */
final class Launcher {
    interface Broker {
        /** Starts listening on {@link #HOST}, where port 0 means any, and returns the port. */
        int start(File store, int port, boolean persistent) throws Exception;
    }

    static final String HOST = "127.0.0.1";
    /** An empty destination is removed once it has been idle for far longer than a trace lasts. */
    static final long IDLE_MILLIS = 5 * 60_000;

    private static final int REMOVAL_TRIES = 20;

    private Launcher() {}

    /**
     * The arguments are the store's folder, the port and whether to persist. The broker starts
     * at the first byte of input, and the one line of output is its port.
     */
    static void run(String[] arguments, Broker broker) {
        File store = new File(arguments[0]);
        PrintStream out = System.out;
        System.setOut(System.err);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> quit(store, 1)));
        Semaphore go = new Semaphore(0);
        new Thread(() -> {
            try {
                while (System.in.read() >= 0) {
                    go.release();
                }
            } catch (IOException e) {
                e.printStackTrace();
            }
            quit(store, 0);
        }).start();
        try {
            go.acquire();
            out.println(broker.start(
                    store, Integer.parseInt(arguments[1]), Boolean.parseBoolean(arguments[2])));
            out.flush();
        } catch (Throwable e) {
            for (Throwable cause = e; cause != null; cause = cause.getCause()) {
                System.err.println(cause);
            }
            fail();
        }
    }

    /** The store stays, for another try. */
    static synchronized void fail() {
        Runtime.getRuntime().halt(1);
    }

    /** The port, or for 0 a free one, for a broker that cannot say which it took. */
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
