package jmscheck;

import java.util.HashMap;
import java.util.Map;

/** The table of calls, and what turns their results into outcomes. */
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
        MessageCalls.addTo(this);
        Invocations.addTo(this);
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
        Query query = table.get(name);
        if (query == null) {
            throw new Unsupported("the JMS API on the classpath has no " + name);
        }
        return query.make(step);
    }

    Object make(Lane lane, Fields call, Fields real) {
        Object outcome = attempt(new Step(lane, call, real));
        lane.checkConnections();
        return outcome;
    }

    private Object attempt(Step step) {
        try {
            return delegate(step.call.text("call"), step);
        } catch (Trouble trouble) {
            throw trouble;
        } catch (Unsupported e) {
            return Map.of("unsupported", e.getMessage());
        } catch (AbstractMethodError e) {
            return Map.of("unsupported", "the provider predates its JMS API: " + e.getMessage());
        } catch (Exception | AssertionError e) {
            ruleOutBrokenConnection(step, e);
            return Map.of("threw", Map.of(
                    "class", Exceptions.standardClass(e), "text", Exceptions.describe(e)));
        }
    }

    /** JMS has no exception class for a broken connection, so it takes a probe to tell. */
    private static void ruleOutBrokenConnection(Step step, Throwable thrown) {
        Provider provider = step.lane.provider;
        if (step.subject == null) {
            throw provider.lost("cannot connect", thrown);
        }
        if (Exceptions.isNetworkFailure(thrown)) {
            throw provider.lost("a connection broke", thrown);
        }
        Link link = step.subject.link;
        if (link.used && !link.closed && !step.call.text("call").equals("set-client-id")) {
            link.suspect = true;
        } else if (!link.closed || step.call.text("call").equals("close")) {
            provider.check();
        }
    }
}
