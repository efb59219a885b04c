package jmscheck;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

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
        return (String) get(key);
    }

    String text(String key, String absent) {
        return has(key) ? text(key) : absent;
    }

    long number(String key, long absent) {
        return has(key) ? number(key) : absent;
    }

    long number(String key) {
        return (Long) get(key);
    }

    Fields object(String key) {
        return new Fields((Map<?, ?>) get(key));
    }

    Fields objectOrEmpty(String key) {
        return has(key) ? object(key) : new Fields(Map.of());
    }

    List<Fields> objects(String key) {
        return ((List<?>) get(key)).stream().map(it -> new Fields((Map<?, ?>) it))
                .collect(Collectors.toList());
    }

    List<String> texts(String key) {
        return ((List<?>) get(key)).stream().map(String.class::cast).collect(Collectors.toList());
    }

    /** The texts whose keys have this prefix, by the rest of the key. */
    Map<String, String> under(String prefix) {
        Map<String, String> found = new TreeMap<>();
        values.forEach((key, text) -> {
            if (((String) key).startsWith(prefix)) {
                found.put(((String) key).substring(prefix.length()), (String) text);
            }
        });
        return found;
    }

    /** The key of an object that stands for one of several choices. */
    String onlyKey() {
        return (String) values.keySet().iterator().next();
    }

    Object get(String key) {
        if (!has(key)) {
            throw Trouble.unavailable("the bridge got a request without `" + key + "`");
        }
        return values.get(key);
    }
}
