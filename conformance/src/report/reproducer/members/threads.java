//# Event
/** Something that happened on another thread. */
static final class Event {
    final String what;
    final long at = now();
    Object value;
    Exception failure;
    long began;
    /** A callback ran on the sending thread, or an exception listener beside itself. */
    boolean misplaced;
    boolean unreadable;

    Event(String what, Object value) {
        this.what = what;
        this.value = value;
    }

    /** What the call returned or threw, or what the listener was given. */
    <T> T result(Class<T> type) throws Exception {
        if (failure != null) {
            throw failure;
        }
        return type.cast(value);
    }
}
//# events
final BlockingQueue<Event> events = new LinkedBlockingQueue<>();
//# nextEvent
Event nextEvent(long millis) throws InterruptedException {
    Event event = events.poll(millis, TimeUnit.MILLISECONDS);
    return event == null ? new Event("nothing", null) : event;
}
//# expectEvent
/** Ends the try unless this is what happens next. */
Event expectEvent(String what, long millis) throws InterruptedException {
    Event event = nextEvent(millis);
    require(event.what.equals(what), what + ", but got " + event.what);
    return event;
}
//# Callbacks
/** Keeps a session's listeners and callbacks from returning, and makes calls on their threads. */
final class Callbacks {
    final Runnable toReturn = () -> {};
    final BlockingQueue<BlockingQueue<Runnable>> holding = new LinkedBlockingQueue<>();

    void hold(Event event) {
        BlockingQueue<Runnable> orders = new LinkedBlockingQueue<>();
        synchronized (this) {
            holding.add(orders);
            events.add(event);
        }
        boolean interrupted = false;
        for (Runnable order = null; order != toReturn && !over; ) {
            try {
                order = orders.poll(50, TimeUnit.MILLISECONDS);
            } catch (InterruptedException e) {
                interrupted = true;
                continue;
            }
            if (order != null) {
                order.run();
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    void execute(Runnable order) {
        holding.element().add(order);
    }

    <T> T within(Callable<T> call) throws Exception {
        FutureTask<T> task = new FutureTask<>(call);
        execute(task);
        try {
            return task.get();
        } catch (ExecutionException e) {
            if (e.getCause() instanceof Error) {
                throw (Error) e.getCause();
            }
            throw (Exception) e.getCause();
        }
    }

    void within(Action call) throws Exception {
        within(() -> {
            call.run();
            return null;
        });
    }

    void letReturn() {
        holding.remove().add(toReturn);
    }

    void letThrow() {
        holding.remove().add(() -> {
            throw new RuntimeException("the listener throws on purpose");
        });
    }
}
//# begin
/** Starts a call that may block, and gives it a moment to get that far. Its end is an event. */
void begin(String name, Executor thread, Callable<?> call) throws InterruptedException {
    CountDownLatch ended = new CountDownLatch(1);
    thread.execute(() -> {
        long began = now();
        Event event;
        try {
            event = new Event(name + " ended", call.call());
        } catch (Exception e) {
            event = new Event(name + " ended", null);
            event.failure = e;
        }
        event.began = began;
        events.add(event);
        ended.countDown();
    });
    ended.await(20 + pace, TimeUnit.MILLISECONDS);
}

void begin(String name, Executor thread, Action call) throws InterruptedException {
    begin(name, thread, () -> {
        call.run();
        return null;
    });
}
//# Completion
/** The callback of an asynchronous send. It holds if it has a holder and another thread. */
final class Completion implements CompletionListener {
    final String name;
    final Callbacks holder;
    final Thread stepThread = Thread.currentThread();
    /** Set while the send is under way. */
    volatile Thread sender;

    Completion(String name, Callbacks holder) {
        this.name = name;
        this.holder = holder;
    }

    void during(Action send) throws Exception {
        sender = Thread.currentThread();
        try {
            send.run();
        } finally {
            sender = null;
        }
    }

    @Override
    public void onCompletion(Message message) {
        Event event = new Event(name + " onCompletion", message);
        event.unreadable = message instanceof BytesMessage
                && thrownBy(((BytesMessage) message)::getBodyLength) != null;
        report(event);
    }

    @Override
    public void onException(Message message, Exception exception) {
        report(new Event(name + " onException", exception));
    }

    void report(Event event) {
        event.misplaced = Thread.currentThread() == sender || Thread.currentThread() == stepThread;
        if (holder == null || event.misplaced) {
            events.add(event);
        } else {
            holder.hold(event);
        }
    }
}
//# exceptionListener
/** It lingers, so that a second call can be seen to overlap. */
ExceptionListener exceptionListener(String name) {
    AtomicInteger running = new AtomicInteger();
    return exception -> {
        Event event = new Event(name + " onException", exception);
        event.misplaced = running.getAndIncrement() > 0;
        events.add(event);
        thrownBy(() -> Thread.sleep(30));
        running.decrementAndGet();
    };
}
