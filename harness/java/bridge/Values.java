package jmscheck;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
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
        String text = spelling.substring(colon + 1);
        int times = kind.length > 1 ? Integer.parseInt(kind[1]) : 1;
        switch (kind[0]) {
            case "boolean": return Boolean.valueOf(text);
            case "byte": return Byte.valueOf(text);
            case "short": return Short.valueOf(text);
            case "char": return Character.valueOf((char) Integer.parseInt(text));
            case "int": return Integer.valueOf(text);
            case "long": return Long.valueOf(text);
            case "float": return Float.valueOf(text);
            case "double": return Double.valueOf(text);
            case "string": return text.repeat(times);
            case "bytes": return fromHex(text).repeat(times).getBytes(ISO_8859_1);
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
            char[] all = text.toCharArray();
            int end = all.length;
            int unit = unit(end, size -> Arrays.equals(all, size, end, all, 0, end - size));
            return "string" + times(end, unit) + text.substring(0, unit);
        } else if (value instanceof byte[]) {
            byte[] all = (byte[]) value;
            int end = all.length;
            int unit = unit(end, size -> Arrays.equals(all, size, end, all, 0, end - size));
            return "bytes" + times(end, unit) + toHex(all, unit);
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
    private static int unit(int length, IntPredicate repeatsAfter) {
        for (int unit = 1; length > LONGEST_UNIT && unit <= LONGEST_UNIT; unit++) {
            if (length % unit == 0 && repeatsAfter.test(unit)) {
                return unit;
            }
        }
        return length;
    }

    private static String times(int length, int unit) {
        return unit == length ? ":" : "*" + length / unit + ":";
    }

    /** A character for each byte, which the JDK can repeat far faster than a loop could. */
    private static String fromHex(String text) {
        StringBuilder bytes = new StringBuilder();
        for (int index = 0; index < text.length(); index += 2) {
            bytes.append((char) Integer.parseInt(text, index, index + 2, 16));
        }
        return bytes.toString();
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
