package jmscheck;

import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;

/** Sessions that send or receive at full speed, each on a thread of its own. */
final class Workload {
    static final String TAG = "jmscheck_tag";
    private static final long POLL_MILLIS = 100;
    private static final long BLOCKED_MICROS = 1_000_000;
    private static final long ORIGIN = System.nanoTime();

    /** One call. A receive with no message and no exception is a silence. */
    static final class Entry {
        String act;
        long began;
        long ended;
        Throwable thrown;
        boolean hung;
        /** The number of the message that was sent or received, or 0 if the load did not send it. */
        int message;
        boolean delivered;
        boolean redelivered;
        Object count;
        /** What came in place of the body that was sent. */
        String damage;
    }

    /** A session with its script. docs/traces.md has the fields. */
    final class Worker {
        Session session;
        MessageProducer producer;
        MessageConsumer consumer;
        Callable<MessageConsumer> reopening;
        boolean transacted;
        boolean settles;
        int first;
        int sends;
        int size;
        boolean nonPersistent;
        boolean listens;
        boolean late;
        int batch;
        int undoEvery;
        int undos;
        int reopenEvery;
        int reopens;
        int failuresLeft;

        private List<Entry> entries = new ArrayList<>();
        private volatile String act;
        private volatile long since = now();
        private volatile long called;
        private volatile boolean ended;
        private volatile boolean reading;
        private volatile int sent;
        private boolean abandoned;
        private String filler = "";
        private Message last;
        private int received;
        private int inBatch;
        private int batches;

        synchronized List<Entry> take() {
            List<Entry> taken = entries;
            entries = new ArrayList<>();
            return taken;
        }

        private void run() {
            while (late && isSending() && now() - lastSend() < BLOCKED_MICROS && !stopped) {
                pause(10);
            }
            since = now();
            reading = sends == 0;
            if (listens) {
                ended = call("receive", () -> consumer.setMessageListener(this::hear)) != null;
                act = null;
                return;
            }
            while (!ended && !stopped && (reading || sent < sends && now() < deadline)) {
                if (reading) {
                    receive();
                } else {
                    send();
                }
            }
            endBatch();
            ended = true;
        }

        private void send() {
            int number = first + sent;
            Entry entry = make("send", () -> {
                TextMessage message = session.createTextMessage(body(number));
                message.setStringProperty(TAG, tagPrefix + number);
                producer.send(message, nonPersistent ? DeliveryMode.NON_PERSISTENT
                        : DeliveryMode.PERSISTENT, Message.DEFAULT_PRIORITY, 0);
            });
            entry.message = number;
            sent++;
            count();
        }

        private void receive() {
            Message[] message = new Message[1];
            Throwable thrown = call("receive", () -> message[0] = consumer.receive(POLL_MILLIS));
            if (thrown != null) {
                fail(log("receive", thrown, null));
            } else if (message[0] == null) {
                endBatch();
            } else {
                hear(message[0]);
            }
        }

        private void hear(Message message) {
            if (received++ > 3L * total() + 100) {
                // Its session repeats messages for ever.
                ended = true;
                return;
            }
            last = message;
            log("receive", null, message);
            count();
        }

        private void count() {
            if (++inBatch >= batch) {
                endBatch();
            }
        }

        private void endBatch() {
            if (inBatch == 0 || ended) {
                return;
            }
            inBatch = 0;
            batches++;
            if (isDue(undoEvery, undos)) {
                make("undo", transacted ? session::rollback : session::recover);
                return;
            } else if (settles) {
                make("settle", transacted ? session::commit : last::acknowledge);
            }
            if (!ended && isDue(reopenEvery, reopens)
                    && make("close", consumer::close).thrown == null) {
                make("open", () -> consumer = reopening.call());
            }
        }

        private boolean isDue(int every, int times) {
            return times > 0 && batches % every == 0 && batches / every <= times;
        }

        private Entry make(String name, Work work) {
            since = now();
            Entry entry = log(name, call(name, work), null);
            if (entry.thrown != null) {
                fail(entry);
            }
            return entry;
        }

        private Throwable call(String name, Work work) {
            called = now();
            act = name;
            try {
                work.run();
                return null;
            } catch (Exception | Error e) {
                return e;
            }
        }

        private void fail(Entry entry) {
            boolean mayGoOn = List.of("send", "receive", "settle").contains(entry.act);
            ended |= !mayGoOn || failuresLeft-- <= 0;
            pause(ended ? 0 : POLL_MILLIS);
        }

        private Entry log(String name, Throwable thrown, Message message) {
            Entry entry = new Entry();
            entry.act = name;
            entry.thrown = thrown;
            if (message != null) {
                read(message, entry);
            }
            synchronized (this) {
                entry.began = since;
                entry.ended = now();
                since = entry.ended;
                act = null;
                if (!abandoned) {
                    entries.add(entry);
                }
            }
            return entry;
        }

        /** A receive that is stuck beyond its timeout is no silence. */
        private boolean isReceiving() {
            String current = act;
            return reading && (current == null
                    || current.equals("receive") && now() - called < BLOCKED_MICROS);
        }

        private String body(int number) {
            return "m" + number + filler;
        }
    }

    private interface Work {
        void run() throws Exception;
    }

    final List<Worker> workers = new CopyOnWriteArrayList<>();
    private final String tagPrefix;
    private volatile boolean stopped;
    /** When the senders stop, and how long they have left once a failure is over. */
    private volatile long deadline;
    private long secondHalf;

    Workload(String tagPrefix) {
        this.tagPrefix = tagPrefix;
    }

    /** In microseconds. */
    static long now() {
        return (System.nanoTime() - ORIGIN) / 1000;
    }

    /** The senders stop after so many milliseconds. */
    void start(List<Worker> more, long time, boolean halfway) {
        stopped = false;
        for (Worker worker : more) {
            // It must not shrink much where a client compresses bodies.
            int[] letters = new Random(worker.first).ints(worker.size, 'a', 'z' + 1).toArray();
            worker.filler = new String(letters, 0, letters.length);
        }
        workers.addAll(more);
        long half = now() + time * 500;
        deadline = halfway ? Long.MAX_VALUE : now() + time * 1000;
        secondHalf = time * 500;
        for (Worker worker : more) {
            Thread thread = new Thread(worker::run, "jmscheck load");
            thread.setDaemon(true);
            thread.start();
        }
        while (halfway && isSending() && now() - lastSend() < BLOCKED_MICROS && now() < half
                && 2L * workers.stream().mapToInt(it -> it.sent).sum() < total()) {
            pause(1);
        }
    }

    /** Waits until the senders are done and the receivers have been silent, and notes that. */
    void await(long quiet, long patience) {
        long asked = now();
        if (deadline == Long.MAX_VALUE) {
            deadline = asked + secondHalf;
        }
        waitUntil(asked, quiet + patience, () -> workers.stream().allMatch(it -> it.ended)
                || now() - lastCall(asked) >= quiet * 1000 && workers.stream().allMatch(it ->
                        it.ended || it.isReceiving()));
        for (Worker worker : workers) {
            synchronized (worker) {
                if (!worker.ended && worker.isReceiving() && !stopped) {
                    worker.since = Math.max(worker.since, asked);
                    worker.log("receive", null, null);
                } else if (now() - worker.since >= patience * 1000) {
                    abandon(worker);
                }
            }
        }
    }

    /** Ends the threads. A listener goes on until its connection is closed. */
    void stop(long patience) {
        stopped = true;
        waitUntil(now(), patience, () -> workers.stream().allMatch(it -> it.ended || it.listens));
        workers.stream().filter(it -> !it.listens).forEach(this::abandon);
        workers.forEach(it -> it.ended = true);
    }

    private void abandon(Worker worker) {
        synchronized (worker) {
            if (!worker.ended && (worker.act != null || !worker.listens)) {
                worker.log(worker.act == null ? "receive" : worker.act, null, null).hung = true;
                worker.abandoned = true;
                worker.ended = true;
            }
        }
    }

    private void waitUntil(long asked, long patience, java.util.function.BooleanSupplier isDone) {
        while (!isDone.getAsBoolean() && now() - lastCall(asked) < patience * 1000) {
            pause(5);
        }
    }

    private long lastCall(long asked) {
        return workers.stream().mapToLong(it -> it.since).reduce(asked, Math::max);
    }

    private long lastSend() {
        return workers.stream().mapToLong(it -> it.sends > 0 ? it.since : 0).max().orElse(0);
    }

    private boolean isSending() {
        return workers.stream().anyMatch(it -> it.sends > 0 && !it.ended);
    }

    private int total() {
        int total = 0;
        for (Worker worker : workers) {
            total += worker.sends;
        }
        return total;
    }

    private void read(Message message, Entry entry) {
        entry.delivered = true;
        try {
            entry.redelivered = message.getJMSRedelivered();
            entry.count = message.getObjectProperty("JMSXDeliveryCount");
            String tag = message.getStringProperty(TAG);
            if (tag == null || !tag.startsWith(tagPrefix)) {
                return;
            }
            entry.message = Integer.parseInt(tag.substring(tagPrefix.length()));
            String text = ((TextMessage) message).getText();
            for (Worker sender : workers) {
                int place = entry.message - sender.first;
                boolean isIts = place >= 0 && place < sender.sends;
                if (isIts && !sender.body(entry.message).equals(text)) {
                    entry.damage = text == null ? "<null>" : "<" + text.length() + " characters>";
                }
            }
        } catch (JMSException | RuntimeException e) {
            // A large body may still have been on its way when its connection failed.
            entry.thrown = e;
        }
    }

    private static void pause(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
