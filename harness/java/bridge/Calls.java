package jmscheck;

import java.util.HashMap;
import java.util.Map;

/**
 * The table of calls, and what turns their results into outcomes. An entry such as
 * {@code queue:connect} takes the place of the plain one for that API.
 */
final class Calls {
    /** Makes a call and returns its outcome. */
    interface Query {
        Object make(Step step) throws Exception;
    }

    /** Makes a call that has nothing to report. */
    interface Action {
        void make(Step step) throws Exception;
    }

    /** Calls that only a newer API can compile. */
    interface Extension {
        void addTo(Calls calls);
    }

    private final Map<String, Query> table = new HashMap<>();

    Calls() {
        ConnectionCalls.addTo(this);
        SessionCalls.addTo(this);
        ProducerCalls.addTo(this);
        ConsumerCalls.addTo(this);
        MessageCalls.addTo(this);
        LegacyCalls.addTo(this);
        XaCalls.addTo(this);
        ThreadCalls.addTo(this);
        Invocations.addTo(this);
        Getters.addTo(this);
        InvalidCalls.addTo(this);
        try {
            Class.forName("jmscheck.Jms2Calls").asSubclass(Extension.class)
                    .getDeclaredConstructor().newInstance().addTo(this);
        } catch (ClassNotFoundException builtForJms11) {
            return;
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    void query(String name, Query query) {
        table.put(name, query);
    }

    void action(String name, Action action) {
        query(name, step -> {
            action.make(step);
            return "ok";
        });
    }

    /** Makes the call that the table has under this name. */
    Object delegate(String name, Step step) throws Exception {
        Query query = table.getOrDefault(step.api() + ":" + name, table.get(name));
        if (query == null) {
            throw new Unsupported("this JMS version's " + step.api() + " API has no " + name);
        }
        return query.make(step);
    }

    Object make(Lane lane, Fields call, Fields real) {
        Step step = new Step(lane, call, real);
        Object outcome = attempt(step);
        step.takeEffect();
        try {
            lane.checkConnections();
        } catch (Trouble trouble) {
            return withBreak(step, outcome, trouble);
        }
        return outcome;
    }

    /** The outcome of a call that threw as its own connection broke. Any other break is trouble. */
    private static Object withBreak(Step step, Object outcome, Trouble trouble) {
        Object threw = outcome instanceof Map ? ((Map<?, ?>) outcome).get("threw") : null;
        // The probe alone would not tell a dead connection from one that may have no more sessions.
        if (threw == null || step.subject == null || !trouble.isLaneLost()
                || !step.subject.link.failedProbe || !step.subject.link.awaitReport()) {
            throw trouble;
        }
        Map<Object, Object> exception = new HashMap<>((Map<?, ?>) threw);
        exception.put("broke", true);
        return Map.of("threw", exception);
    }

    /** Makes the call on the current thread. */
    Object attempt(Step step) {
        try {
            if (step.lane.provider.presetId != null) {
                step.lane.provider.presetId.admit(step);
            }
            return delegate(step.name(), step);
        } catch (Trouble trouble) {
            throw trouble;
        } catch (Unsupported e) {
            return Map.of("unsupported", e.getMessage());
        } catch (AbstractMethodError e) {
            // The provider's class has no body for a method of the interface.
            return Map.of(step.optional ? "lacking" : "refused", e.toString());
        } catch (NoSuchMethodError e) {
            return Map.of("refused", "the client's jars do not fit together: " + e);
        } catch (LinkageError | OutOfMemoryError e) {
            throw Trouble.of(e);
        } catch (Exception | Error e) {
            if (Exceptions.isTheBridges(e)) {
                throw Trouble.laneLost("the bridge failed: " + e + " at " + e.getStackTrace()[0]);
            }
            if (step.optional && e instanceof UnsupportedOperationException) {
                return Map.of("lacking", Exceptions.describe(e));
            } else if (isForbidden(step, e)) {
                return Map.of("refused", Exceptions.describe(e));
            } else if (meetsThePresetId(step, e)) {
                return Map.of("unsupported", Exceptions.describe(e));
            }
            step.lane.chore(() -> ruleOutBrokenConnection(step, e));
            return Map.of("threw", Exceptions.report(e, step.isSimplified()));
        }
    }

    /** An administrator may withhold any permission. */
    private static boolean isForbidden(Step step, Throwable thrown) {
        return Exceptions.standardClass(thrown, true).equals("JMSSecurityException")
                && step.lane.provider.restricted
                && !step.name().startsWith("connect");
    }

    private static boolean meetsThePresetId(Step step, Throwable thrown) {
        return step.lane.provider.presetId != null
                && PresetId.isClash(thrown)
                && !step.name().equals("set-client-id");
    }

    /**
     * JMS has no exception class for a broken connection, and clients wrap all sorts of things in
     * an IOException, so it takes a probe to tell.
     */
    private static Void ruleOutBrokenConnection(Step step, Throwable thrown) {
        Provider provider = step.lane.provider;
        Link link = step.subject == null ? null : step.subject.link;
        if (step.name().equals("access")) {
            return null;
        } else if (step.name().equals("connect")) {
            throw provider.lost("cannot connect", thrown);
        } else if (link != null && link.doomed) {
            link.thrown.add(thrown);
        } else if (link != null && link.isReported() && Exceptions.isNetworkFailure(thrown)
                && (link.closed || step.lane.busy.size() > 1)) {
            // No probe can be made now, and the client has told the exception listener.
            throw provider.lost("a connection broke", thrown);
        } else if (link == null) {
            provider.check();
        } else if (link.used && !link.closed && !step.name().equals("set-client-id")) {
            link.suspect = true;
        } else if (!link.closed || step.name().equals("close")) {
            provider.check();
        }
        return null;
    }
}
