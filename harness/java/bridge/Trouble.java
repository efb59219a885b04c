package jmscheck;

/** Why a request has no outcome. */
final class Trouble extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** The protocol's name for the cause. */
    final String kind;

    private Trouble(String kind, String text) {
        super(text);
        this.kind = kind;
    }

    /** Whatever goes wrong outside the call under test is no outcome of it. */
    static Trouble of(Throwable thrown) {
        if (thrown instanceof Trouble) {
            return (Trouble) thrown;
        }
        String text = "the bridge failed: " + Exceptions.describe(thrown);
        return thrown instanceof Error ? unavailable(text) : laneLost(text);
    }

    boolean isLaneLost() {
        return kind.equals("lane-lost");
    }

    static Trouble badInput(String text) {
        return new Trouble("bad-input", text);
    }

    static Trouble unavailable(String text) {
        return new Trouble("unavailable", text);
    }

    static Trouble laneLost(String text) {
        return new Trouble("lane-lost", text);
    }
}
