//# Audit
/** Finds the plain faults in what a load did. Whatever a failed call leaves in doubt is let pass. */
static final class Audit {
    enum Fate { KEPT, UNDONE, IN_DOUBT }

    final Map<Workload.Worker, List<Workload.Entry>> entries = new HashMap<>();
    final Map<Workload.Entry, Fate> fates = new HashMap<>();
    final Map<Workload.Entry, Workload.Worker> makers = new HashMap<>();
    /** An example of each kind of fault. */
    final Map<String, String> faults = new TreeMap<>();
    /** Those whose last message before the failure has come again. */
    final Set<Workload.Worker> forgiven = new HashSet<>();
    final boolean hadFailure;

    Audit(Workload load, boolean hadFailure) {
        this.hadFailure = hadFailure;
        for (Workload.Worker worker : load.workers) {
            entries.put(worker, worker.take());
            List<Workload.Entry> backwards = new ArrayList<>(entries.get(worker));
            Collections.reverse(backwards);
            Fate fate = !worker.settles ? Fate.KEPT : hadFailure ? Fate.IN_DOUBT : Fate.UNDONE;
            for (Workload.Entry entry : backwards) {
                boolean failed = entry.hung || entry.thrown != null;
                if (entry.act.equals("settle") || entry.act.equals("undo")) {
                    fate = failed ? Fate.IN_DOUBT : entry.act.equals("undo") ? Fate.UNDONE : Fate.KEPT;
                }
                fates.put(entry, failed ? Fate.IN_DOUBT : fate);
                makers.put(entry, worker);
                note(entry.hung, "hung", entry.act);
                note(entry.thrown != null && !hadFailure, "threw", entry.act + ": " + entry.thrown);
                note(entry.damage != null, "damaged", "m" + entry.message);
            }
        }
    }

    void note(boolean holds, String kind, String example) {
        if (holds) {
            faults.putIfAbsent(kind, example);
        }
    }

    /** One queue or subscription. `lazy` is whether any of its receivers is DUPS_OK. */
    void source(List<Workload.Worker> senders, List<Workload.Worker> receivers,
            Workload.Worker drain, boolean lazy) {
        Map<Integer, List<Workload.Entry>> deliveries = new HashMap<>();
        Stream.concat(receivers.stream(), Stream.ofNullable(drain))
                .flatMap(it -> entries.get(it).stream()).filter(it -> it.delivered)
                .sorted(Comparator.comparingLong(it -> it.ended))
                .forEach(it -> deliveries.computeIfAbsent(it.message, m -> new ArrayList<>()).add(it));
        // A subscription that is not durable loses what it holds when it is closed.
        long safeFrom = drain != null ? 0 : hadFailure ? Long.MAX_VALUE : receivers.stream()
                .flatMap(it -> entries.get(it).stream()).filter(it -> it.act.equals("open"))
                .mapToLong(it -> it.ended).max().orElse(0);
        for (Workload.Worker sender : senders) {
            Map<Workload.Worker, Long> newest = new HashMap<>();
            for (Workload.Entry send : entries.get(sender)) {
                if (!send.act.equals("send")) {
                    continue;
                }
                String name = "m" + send.message;
                List<Workload.Entry> all = deliveries.getOrDefault(send.message, List.of());
                boolean due = fates.get(send) == Fate.KEPT && send.began > safeFrom
                        && !(sender.nonPersistent && hadFailure);
                boolean mayBeInHand = hadFailure && receivers.stream().anyMatch(it -> !it.settles);
                boolean allUndone = all.stream().allMatch(it -> drain != null
                        && fates.get(it) == Fate.UNDONE && makers.get(it).transacted);
                note(due && allUndone && !(mayBeInHand && hasFailedToReceive(receivers)), "lost", name);
                note(fates.get(send) == Fate.UNDONE && !all.isEmpty(), "phantom", name);
                note(!lazy && isRepeated(all), "repeated", name);
                note(all.stream().skip(1).anyMatch(it -> !it.redelivered), "unmarked", name);
                if (all.isEmpty() || all.get(0).redelivered) {
                    continue;
                }
                Workload.Entry first = all.get(0);
                note(makers.get(first) == drain && receivers.size() == 1 && !hadFailure, "late", name);
                long latest = newest.merge(makers.get(first), first.ended, Math::max);
                note(latest > first.ended && receivers.size() == 1 && !hadFailure, "overtook", name);
            }
        }
    }

    /** The failure may bring back one message of each session that acknowledges by itself. */
    boolean isRepeated(List<Workload.Entry> deliveries) {
        Workload.Worker keeper = null;
        for (Workload.Entry delivery : deliveries) {
            if (fates.get(delivery) != Fate.KEPT) {
                continue;
            }
            boolean isInDoubt = hadFailure && delivery.redelivered;
            if (keeper != null && !(isInDoubt && !keeper.settles && forgiven.add(keeper))) {
                return true;
            }
            keeper = makers.get(delivery);
        }
        return false;
    }

    boolean hasFailedToReceive(List<Workload.Worker> receivers) {
        return receivers.stream().flatMap(it -> entries.get(it).stream()).anyMatch(it -> it.thrown != null);
    }

    boolean shows(String... kinds) {
        faults.forEach((kind, example) -> observed(kind, example));
        return Arrays.stream(kinds).anyMatch(faults::containsKey);
    }
}
