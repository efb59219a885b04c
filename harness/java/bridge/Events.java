package jmscheck;

import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * What has happened on a lane's other threads, oldest first. An event takes effect on the lane
 * when it is given, which is when the trace learns of it.
 */
final class Events {
    private final BlockingQueue<Supplier<Object>> queue = new LinkedBlockingQueue<>();

    /** The supplier may give null to withdraw its event. */
    void add(Supplier<Object> event) {
        queue.add(event);
    }

    void fail(Trouble trouble) {
        add(() -> {
            throw trouble;
        });
    }

    Object await(long millis) throws InterruptedException {
        long start = System.nanoTime();
        for (;;) {
            long left = TimeUnit.MILLISECONDS.toNanos(millis) - (System.nanoTime() - start);
            Supplier<Object> next = queue.poll(left, TimeUnit.NANOSECONDS);
            if (next == null) {
                return "nothing";
            }
            Object event = next.get();
            if (event != null) {
                return Map.of("event", event);
            }
        }
    }
}
