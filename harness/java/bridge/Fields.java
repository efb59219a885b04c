package jmscheck;

import java.util.Map;

/** A JSON object in a request. */
final class Fields {
    private final Map<?, ?> values;

    Fields(Map<?, ?> values) {
        this.values = values;
    }

    boolean has(String key) {
        return values.get(key) != null;
    }

    boolean flag(String key) {
        return Boolean.TRUE.equals(values.get(key));
    }

    String text(String key) {
        return (String) required(key);
    }

    long number(String key) {
        return (Long) required(key);
    }

    Fields object(String key) {
        return new Fields((Map<?, ?>) required(key));
    }

    private Object required(String key) {
        if (!has(key)) {
            throw Trouble.unavailable("the bridge got a request without `" + key + "`");
        }
        return values.get(key);
    }
}
