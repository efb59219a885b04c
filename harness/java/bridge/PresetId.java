package jmscheck;

import jakarta.jms.Connection;
import jakarta.jms.JMSException;

/**
 * A client identifier that every connection has. Only one can then be open, and a call whose
 * result the identifier would change cannot be made as the trace means it.
 */
final class PresetId {
    private static final String CLASH = "InvalidClientIDException";

    final String id;
    /** The traces' latest connection. */
    volatile Link holder;

    PresetId(String id) {
        this.id = id;
    }

    /** Throws if the factory presets an identifier that the provider file does not declare. */
    static void ruleOut(Provider provider, Connection first) throws JMSException {
        String id = first.getClientID();
        if (id == null) {
            return;
        }
        // Some clients make an identifier up for each connection.
        boolean preset;
        try {
            Connection second = provider.connect(provider.factory);
            try {
                preset = id.equals(second.getClientID());
            } finally {
                Exceptions.ignoring(second::close);
            }
        } catch (JMSException e) {
            preset = isClash(e);
        }
        if (preset) {
            throw Trouble.badInput("the factory gives every connection the client identifier `" + id
                    + "`; use one that does not, or declare it as `client_id` in [java]");
        }
    }

    static boolean isClash(Throwable thrown) {
        return Exceptions.standardClass(thrown, true).equals(CLASH);
    }

    boolean isHeld() {
        Link link = holder;
        return link != null && !link.closed;
    }

    /** Throws if the call cannot be made. */
    void admit(Step step) {
        String name = step.name();
        boolean administered = step.subject != null && step.subject.link.administered;
        if (name.startsWith("connect") && isHeld()) {
            throw new Unsupported("the preset client identifier allows one connection at a time");
        } else if (name.equals("set-client-id") && !administered) {
            throw new Unsupported("the client identifier is preset");
        } else if (name.equals("create-durable")
                || name.equals("unsubscribe")
                || name.equals("create-shared") && (administered || step.call.flag("durable"))) {
            throw new Unsupported("the preset client identifier is not the trace's own");
        }
    }
}
