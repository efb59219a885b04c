package jmscheck;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.function.Function;

/** Makes a broker's settings through its setters, as the attributes of its XML would. */
final class Beans {
    private static final Map<Class<?>, Function<String, Object>> TYPES = Map.of(
            String.class, text -> text,
            boolean.class, Beans::parseBoolean,
            int.class, Integer::valueOf,
            long.class, Long::valueOf);

    private Beans() {}

    /** The bean is null if the setting names none. */
    static void set(Object bean, String property, Map.Entry<String, String> setting, String product)
            throws Launcher.BadSetting, IllegalAccessException {
        String name = "`" + setting.getKey() + "`";
        for (Method method : bean == null ? new Method[0] : bean.getClass().getMethods()) {
            Class<?> type = method.getParameterCount() == 1 ? method.getParameterTypes()[0] : null;
            if (type == null || !TYPES.containsKey(type) || !isSetter(method, property)) {
                continue;
            }
            try {
                method.invoke(bean, TYPES.get(type).apply(setting.getValue()));
                return;
            } catch (IllegalArgumentException e) {
                throw new Launcher.BadSetting(name + " takes a value of the type " + type);
            } catch (InvocationTargetException e) {
                throw new Launcher.BadSetting(product + " refused " + name + ": " + e.getCause());
            }
        }
        throw new Launcher.BadSetting(product + " has no setting " + name);
    }

    /** In one spelling only, because jmscheck admits a name by its words. */
    private static boolean isSetter(Method method, String property) {
        char first = property.charAt(0);
        return Character.isLowerCase(first) && method.getName()
                .equals("set" + Character.toUpperCase(first) + property.substring(1));
    }

    /** Boolean.valueOf would read a mistake as false. */
    private static Object parseBoolean(String text) {
        if (!text.equals("true") && !text.equals("false")) {
            throw new IllegalArgumentException(text);
        }
        return Boolean.valueOf(text);
    }
}
