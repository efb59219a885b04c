package jmscheck;

import jakarta.jms.Message;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;

/** Listeners, and calls that are made on other threads. */
final class ThreadCalls {
    /** A begun call counts as under way once its thread has been still for this many looks. */
    private static final int STILL_LOOKS = 3;
    /** A thread that waits for a socket never looks still. */
    private static final int MOST_LOOKS = 250;

    private ThreadCalls() {}

    static void addTo(Calls calls) {
        calls.action("set-listener", step -> step.consumer().setMessageListener(
                step.call.flag("remove") ? null : message -> onMessage(step, message)));
        calls.query("within", step -> within(calls, step));
        calls.action("return", step -> step.subject.holds.release(step.call.flag("throws")));
        calls.action("begin", step -> begin(calls, step));
        calls.query("await", step -> step.lane.events.await(step.call.number("wait", 0)));
    }

    private static void onMessage(Step step, Message message) {
        step.lane.strangers.note(step.subject, message);
        if (step.lane.closed) {
            return;
        }
        Map<String, Object> event;
        try {
            event = Map.of(
                    "kind", "entered",
                    "at", System.currentTimeMillis(),
                    "consumer", step.call.text("consumer"),
                    "delivery", Deliveries.describeNew(step, message));
        } catch (Trouble trouble) {
            step.lane.events.fail(trouble);
            return;
        }
        step.subject.holds.hold(() -> {
            step.subject.received(message);
            return event;
        });
    }

    private static Object within(Calls calls, Step step) throws InterruptedException {
        Step inner = step.inner();
        FutureTask<Object> task = new FutureTask<>(() -> calls.attempt(inner));
        step.subject.holds.run(task);
        try {
            Object outcome = task.get();
            inner.takeEffect();
            return outcome;
        } catch (ExecutionException e) {
            throw Trouble.of(e.getCause());
        }
    }

    private static void begin(Calls calls, Step step) throws InterruptedException {
        Lane lane = step.lane;
        Step inner = step.inner();
        Executor executor = step.call.has("within")
                ? lane.get(step.call.text("within")).holds::run
                : lane.tasks;
        CompletableFuture<Thread> begun = new CompletableFuture<>();
        CompletableFuture<Void> ended = CompletableFuture.runAsync(() -> {
            begun.complete(Thread.currentThread());
            try {
                Map<String, Object> event = Map.of(
                        "kind", "returned",
                        "task", step.call.text("task"),
                        "outcome", calls.attempt(inner),
                        "at", System.currentTimeMillis());
                lane.events.add(() -> {
                    inner.takeEffect();
                    return event;
                });
            } catch (Throwable e) {
                lane.events.fail(Trouble.of(e));
            }
        }, executor);
        Thread thread = begun.join();
        for (int looks = 0, still = 0; looks < MOST_LOOKS && still < STILL_LOOKS; looks++) {
            if (ended.isDone()) {
                return;
            }
            Thread.sleep(1);
            still = thread.getState() == Thread.State.RUNNABLE ? 0 : still + 1;
        }
    }
}
