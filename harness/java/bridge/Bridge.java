package jmscheck;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.ObjectInputFilter;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/**
 * An adapter for any Java provider; docs/protocol.md has the protocol.
 *
 * <p>The sources import the Jakarta packages, which jmscheck renames for an older provider.
 */
public final class Bridge {
    private static final int PROTOCOL = 1;
    private static final int CLEAN_UP_SECONDS = 3;
    /** What is left on a broker of the user's own stays there, so that is worth a longer wait. */
    private static final int OWN_BROKER_CLEAN_UP_SECONDS = 30;
    private static final Map<String, Object> DONE = Map.of("type", "done");
    /** The classes of the objects that the bridge sends. An ArrayList reads an Object array. */
    private static final String OWN_VALUES = "java.lang.Boolean;java.lang.Byte;java.lang.Short;"
            + "java.lang.Character;java.lang.Integer;java.lang.Long;java.lang.Float;"
            + "java.lang.Double;java.lang.Number;java.lang.String;java.lang.Object;"
            + "java.util.ArrayList;maxdepth=4;!*";

    private final PrintStream replies = new PrintStream(new FileOutputStream(FileDescriptor.out));
    private final ExecutorService background = Executors.newCachedThreadPool();
    private final Map<Long, Lane> lanes = new HashMap<>();
    private final Calls calls = new Calls();
    private volatile Provider provider;

    private Bridge() {}

    public static void main(String[] arguments) {
        // What the provider prints must not mix with the replies.
        System.setOut(System.err);
        int status = 1;
        try {
            // A client that serialises objects of its own needs a wider jdk.serialFilter.
            if (ObjectInputFilter.Config.getSerialFilter() == null) {
                ObjectInputFilter.Config.setSerialFilter(
                        ObjectInputFilter.Config.createFilter(OWN_VALUES));
            }
            new Bridge().serve();
            status = 0;
        } catch (Throwable e) {
            e.printStackTrace();
        } finally {
            // The provider's threads and shutdown hooks could keep the JVM alive.
            Runtime.getRuntime().halt(status);
        }
    }

    /** This thread never enters the provider, so it always sees the end of the input. */
    private void serve() throws IOException, InterruptedException {
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line = requests.readLine(); line != null; line = requests.readLine()) {
            dispatch(Json.parse(line));
        }
        for (Lane lane : new ArrayList<>(lanes.values())) {
            background.execute(lane::close);
        }
        if (provider != null) {
            background.execute(provider::close);
        }
        background.shutdown();
        boolean own = provider != null && provider.restricted;
        background.awaitTermination(
                own ? OWN_BROKER_CLEAN_UP_SECONDS : CLEAN_UP_SECONDS, TimeUnit.SECONDS);
    }

    private void dispatch(Fields request) {
        long id = request.number("id");
        switch (request.text("type")) {
            case "hello":
                answer(id, background, () -> hello(request));
                break;
            case "ping":
                Lane silent = lanes.get(request.number("lane"));
                answer(id, Runnable::run, () -> {
                    if (silent != null && silent.isInChore()) {
                        throw Trouble.laneLost("the bridge is stuck in work of its own");
                    }
                    return DONE;
                });
                break;
            case "thread-dump":
                Lane stuck = lanes.get(request.number("lane"));
                answer(id, background, () -> Map.of("type", "threads",
                        "text", ThreadDump.of(stuck == null ? List.of() : stuck.busy)));
                break;
            case "crashing":
                List<Lane> open = new ArrayList<>(lanes.values());
                answer(id, background, () -> {
                    open.forEach(Lane::doomConnections);
                    return DONE;
                });
                break;
            case "restarted":
                answer(id, background, () -> {
                    provider.reconnect();
                    return DONE;
                });
                break;
            case "call":
                Lane lane = lanes.computeIfAbsent(
                        request.number("lane"), number -> new Lane(provider, number));
                answer(id, lane.thread, () -> {
                    Object outcome =
                            calls.make(lane, request.object("call"), request.object("real"));
                    return Map.of("type", "outcome", "outcome", outcome);
                });
                break;
            case "load":
                Lane loaded = lanes.get(request.number("lane"));
                answer(id, loaded.thread, () -> Loads.obey(calls, loaded, request));
                break;
            case "close-lane":
                Lane closing = lanes.remove(request.number("lane"));
                // The lane's own thread may be stuck in a call.
                answer(id, background, () -> {
                    if (closing != null) {
                        closing.close();
                    }
                    return DONE;
                });
                break;
            default:
                throw Trouble.unavailable("unknown request " + request.text("type"));
        }
    }

    private Map<String, Object> hello(Fields request) throws Exception {
        provider = new Provider(request.object("settings"));
        Map<String, Object> reply = new LinkedHashMap<>(provider.greet(request));
        reply.put("type", "hello");
        reply.put("protocol", PROTOCOL);
        reply.put("pipelining", true);
        reply.put("load", true);
        return reply;
    }

    private void answer(long id, Executor executor, Callable<Map<String, Object>> work) {
        executor.execute(() -> {
            Map<String, Object> reply = new LinkedHashMap<>(Map.of("id", id));
            try {
                reply.putAll(work.call());
            } catch (Throwable e) {
                Trouble trouble = Trouble.of(e);
                reply.put("type", "trouble");
                reply.put("cause", trouble.kind);
                reply.put("text", trouble.getMessage());
            }
            StringBuilder line = new StringBuilder();
            Json.write(reply, line);
            byte[] bytes = line.append('\n').toString().getBytes(UTF_8);
            synchronized (replies) {
                replies.write(bytes, 0, bytes.length);
            }
        });
    }
}
