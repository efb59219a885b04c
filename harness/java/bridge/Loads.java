package jmscheck;

import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The orders of a load, and its records in the protocol's terms. */
final class Loads {
    private static final int MOST_FAILURES = 50;

    private Loads() {}

    static Map<String, Object> obey(Calls calls, Lane lane, Fields order) {
        long began = Workload.now();
        if (lane.workload == null) {
            lane.workload = new Workload(order.text("tag_prefix"));
        }
        switch (order.text("order")) {
            case "start":
                List<Workload.Worker> workers = new ArrayList<>();
                List<Fields> real = order.objects("real");
                for (Fields thread : order.objects("threads")) {
                    Workload.Worker worker = worker(calls, lane, thread, real.get(workers.size()));
                    worker.failuresLeft = order.flag("goes_on") ? MOST_FAILURES : 0;
                    workers.add(worker);
                }
                lane.workload.start(workers, order.number("time"), order.flag("halfway"));
                return Map.of("type", "progress", "began", began, "ended", Workload.now(),
                        "records", List.of());
            case "wait":
                lane.workload.await(order.number("quiet"), order.number("patience"));
                break;
            default:
                lane.workload.stop(order.number("patience"));
        }
        List<List<Workload.Entry>> taken = new ArrayList<>();
        lane.workload.workers.forEach(worker -> taken.add(worker.take()));
        long ended = Workload.now();
        List<Object> records = new ArrayList<>();
        taken.forEach(entries -> records.add(records(entries)));
        return Map.of("type", "progress", "began", began, "ended", ended, "records", records);
    }

    /** As JSON. They come by the million, which is too many to make a map of each. */
    private static StringBuilder records(List<Workload.Entry> entries) {
        StringBuilder out = new StringBuilder(100 * entries.size()).append('[');
        String separator = "";
        for (Workload.Entry entry : entries) {
            out.append(separator).append("{\"act\":\"").append(entry.act)
                    .append("\",\"began\":").append(entry.began)
                    .append(",\"ended\":").append(entry.ended).append(",\"outcome\":");
            Json.write(outcome(entry), out);
            out.append('}');
            separator = ",";
        }
        return out.append(']');
    }

    private static Workload.Worker worker(Calls calls, Lane lane, Fields thread, Fields real) {
        Fields script = thread.object("script");
        Fields opening = thread.object("opening");
        Workload.Worker worker = lane.workload.new Worker();
        worker.session = lane.get(thread.text("session")).session;
        worker.first = (int) thread.number("first");
        worker.sends = (int) script.number("sends", 0);
        if (worker.sends > 0) {
            worker.producer = (MessageProducer) lane.get(opening.text("producer")).object;
        } else {
            worker.consumer = (MessageConsumer) lane.get(opening.text("consumer")).object;
            worker.reopening = () -> {
                calls.delegate(opening.text("call"), new Step(lane, opening, real));
                return (MessageConsumer) lane.get(opening.text("consumer")).object;
            };
        }
        worker.transacted = script.text("mode").equals("transacted");
        worker.settles = worker.transacted || script.text("mode").equals("client") && worker.sends == 0;
        worker.size = (int) script.number("size", 0);
        worker.nonPersistent = script.flag("non_persistent");
        worker.listens = script.flag("listens");
        worker.late = script.flag("late");
        worker.batch = (int) script.number("batch", 0);
        worker.undoEvery = (int) script.number("undo_every", 0);
        worker.undos = (int) script.number("undos", 0);
        worker.reopenEvery = (int) script.number("reopen_every", 0);
        worker.reopens = (int) script.number("reopens", 0);
        return worker;
    }

    private static Object outcome(Workload.Entry entry) {
        if (entry.hung) {
            return "hung";
        } else if (!entry.delivered) {
            return entry.thrown != null ? Map.of("threw", Exceptions.report(entry.thrown, false))
                    : entry.act.equals("receive") ? "nothing" : "ok";
        } else if (entry.thrown != null && entry.message == 0) {
            throw Trouble.laneLost("cannot read a received message: " + Exceptions.describe(entry.thrown));
        }
        Map<String, Object> delivery = new LinkedHashMap<>();
        delivery.put("message", entry.message == 0 ? null : "m" + entry.message);
        delivery.put("redelivered", entry.redelivered ? true : null);
        delivery.put("count", entry.count instanceof Integer ? entry.count : null);
        delivery.put("text", entry.damage);
        delivery.put("unreadable", entry.thrown == null ? null : Exceptions.describe(entry.thrown));
        return Map.of("received", delivery);
    }
}
