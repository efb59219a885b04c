package jmscheck;

import java.util.Locale;

/** The types for which messages have getters and setters of their own. */
enum Type {
    BOOLEAN(Boolean.class, boolean.class),
    BYTE(Byte.class, byte.class),
    SHORT(Short.class, short.class),
    CHAR(Character.class, char.class),
    INT(Integer.class, int.class),
    LONG(Long.class, long.class),
    FLOAT(Float.class, float.class),
    DOUBLE(Double.class, double.class),
    STRING(String.class, String.class),
    BYTES(byte[].class, byte[].class),
    OBJECT(Object.class, Object.class);

    final Class<?> parameter;
    /** The type's part in a method's name, such as the {@code Int} of {@code readInt}. */
    final String word = name().charAt(0) + toString().substring(1);
    private final Class<?> boxed;

    Type(Class<?> boxed, Class<?> parameter) {
        this.boxed = boxed;
        this.parameter = parameter;
    }

    static Type named(String name) {
        return valueOf(name.toUpperCase(Locale.ROOT));
    }

    /** Null counts as a string. */
    static Type of(Object value) {
        for (Type type : values()) {
            if (type.boxed.isInstance(value)) {
                return type;
            }
        }
        return STRING;
    }

    /** Properties have no setter for a char or for bytes. */
    Type forProperty() {
        return this == CHAR || this == BYTES ? OBJECT : this;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
