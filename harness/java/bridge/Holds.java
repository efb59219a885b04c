package jmscheck;

import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Supplier;

/** The provider's threads that wait inside one session's listeners and callbacks, oldest first. */
final class Holds {
    private static final Runnable RETURN = () -> {};
    private static final Runnable THROW = () -> {};

    private final Lane lane;
    private final Queue<BlockingQueue<Runnable>> holding = new ConcurrentLinkedQueue<>();

    Holds(Lane lane) {
        this.lane = lane;
    }

    /** Adds the event, and then does as it is told until it is let go. */
    void hold(Supplier<Object> event) {
        Thread thread = Thread.currentThread();
        if (!lane.busy.add(thread)) {
            // Holding here would keep a call from returning, through no fault of the provider.
            lane.events.fail(Trouble.laneLost("a listener ran on a thread that is making a call"));
            return;
        }
        try {
            BlockingQueue<Runnable> orders = new LinkedBlockingQueue<>();
            synchronized (this) {
                if (lane.closed) {
                    return;
                }
                holding.add(orders);
                lane.events.add(event);
            }
            obey(orders);
        } finally {
            lane.busy.remove(thread);
        }
    }

    void run(Runnable order) {
        require(holding.peek()).add(order);
    }

    void release(boolean throwing) {
        require(holding.poll()).add(throwing ? THROW : RETURN);
    }

    synchronized void releaseAll() {
        holding.forEach(orders -> orders.add(RETURN));
    }

    private static void obey(BlockingQueue<Runnable> orders) {
        boolean interrupted = false;
        for (Runnable order = null; order != RETURN; ) {
            try {
                order = orders.take();
            } catch (InterruptedException e) {
                // The trace says when a listener returns, so it stays.
                interrupted = true;
                continue;
            }
            if (order == THROW) {
                throw new RuntimeException("jmscheck's listener throws on purpose");
            }
            order.run();
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private static BlockingQueue<Runnable> require(BlockingQueue<Runnable> orders) {
        if (orders == null) {
            throw Trouble.laneLost("no listener or callback of the session holds");
        }
        return orders;
    }
}
