package jmscheck;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;

/** Java values and their spellings, such as {@code int:7} and {@code bytes*3:00ff}. */
final class Values {
    private static final int LONGEST_UNIT = 256;

    private Values() {}

    static Object parse(String spelling) {
        if (spelling.equals("null")) {
            return null;
        }
        int colon = spelling.indexOf(':');
        String[] kind = spelling.substring(0, colon).split("\\*");
        String text = spelling.substring(colon + 1)
                .repeat(kind.length > 1 ? Integer.parseInt(kind[1]) : 1);
        switch (kind[0]) {
            case "boolean": return Boolean.valueOf(text);
            case "byte": return Byte.valueOf(text);
            case "short": return Short.valueOf(text);
            case "char": return Character.valueOf((char) Integer.parseInt(text));
            case "int": return Integer.valueOf(text);
            case "long": return Long.valueOf(text);
            case "float": return Float.valueOf(text);
            case "double": return Double.valueOf(text);
            case "string": return text;
            case "bytes": return fromHex(text);
            case "list":
                return Arrays.stream(text.split(",")).filter(item -> !item.isEmpty())
                        .map(Integer::valueOf).collect(Collectors.toCollection(ArrayList::new));
            default: throw new Unsupported("the bridge cannot make the value " + spelling);
        }
    }

    static String spell(Object value) {
        if (value == null) {
            return "null";
        } else if (value instanceof String) {
            String text = (String) value;
            int unit = unit(text.length(), text::charAt);
            return "string" + times(text.length(), unit) + text.substring(0, unit);
        } else if (value instanceof byte[]) {
            byte[] bytes = (byte[]) value;
            int unit = unit(bytes.length, index -> bytes[index]);
            return "bytes" + times(bytes.length, unit) + toHex(bytes, unit);
        } else if (value instanceof Character) {
            return "char:" + (int) (Character) value;
        } else if (value instanceof Integer) {
            return "int:" + value;
        } else if (value instanceof List
                && ((List<?>) value).stream().allMatch(Integer.class::isInstance)) {
            return ((List<?>) value).stream().map(String::valueOf)
                    .collect(Collectors.joining(",", "list:", ""));
        }
        Type type = Type.of(value);
        return type == Type.OBJECT ? "other:" + value.getClass().getName() : type + ":" + value;
    }

    /** Changes an array or list, so that a later read shows whether the provider shares it. */
    @SuppressWarnings("unchecked")
    static void scribbleOn(Object value) {
        if (value instanceof byte[]) {
            byte[] bytes = (byte[]) value;
            for (int index = 0; index < bytes.length; index++) {
                bytes[index] = (byte) ~bytes[index];
            }
        } else if (value instanceof ArrayList) {
            ((ArrayList<Object>) value).add(0);
        }
    }

    /** The length of the shortest unit that a long sequence repeats, or else its own length. */
    private static int unit(int length, IntUnaryOperator element) {
        for (int unit = 1; length > LONGEST_UNIT && unit <= LONGEST_UNIT; unit++) {
            int at = length % unit == 0 ? unit : -1;
            while (at > 0 && at < length
                    && element.applyAsInt(at) == element.applyAsInt(at - unit)) {
                at++;
            }
            if (at == length) {
                return unit;
            }
        }
        return length;
    }

    private static String times(int length, int unit) {
        return unit == length ? ":" : "*" + length / unit + ":";
    }

    private static byte[] fromHex(String text) {
        byte[] bytes = new byte[text.length() / 2];
        for (int index = 0; index < bytes.length; index++) {
            bytes[index] = (byte) Integer.parseInt(text, 2 * index, 2 * index + 2, 16);
        }
        return bytes;
    }

    private static String toHex(byte[] bytes, int length) {
        StringBuilder text = new StringBuilder(2 * length);
        for (int index = 0; index < length; index++) {
            text.append(Character.forDigit(bytes[index] >> 4 & 15, 16));
            text.append(Character.forDigit(bytes[index] & 15, 16));
        }
        return text.toString();
    }
}
