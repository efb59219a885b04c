package jmscheck;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Hashtable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import javax.naming.Context;
import javax.naming.InitialContext;
import javax.naming.NamingException;

/** Makes connection factories as the provider file says: by constructor or JNDI, and setters. */
final class Factories implements AutoCloseable {
    /** The types that a setter may take, the preferred first. */
    private static final Map<Class<?>, Function<String, Object>> TYPES = new LinkedHashMap<>();

    static {
        TYPES.put(String.class, text -> text);
        addType(boolean.class, Boolean.class, Factories::parseBoolean);
        addType(int.class, Integer.class, Integer::valueOf);
        addType(long.class, Long.class, Long::valueOf);
        addType(double.class, Double.class, Double::valueOf);
    }

    private final Fields recipe;
    /** Null unless the file has a JNDI environment. */
    private final Context jndi;

    Factories(Fields recipe) {
        this.recipe = recipe;
        Map<String, String> environment = recipe.under("jndi.");
        try {
            jndi = environment.isEmpty() ? null : new InitialContext(new Hashtable<>(environment));
        } catch (NamingException | RuntimeException | LinkageError e) {
            throw jndiFailure("cannot open JNDI; check [java.jndi] and the classpath", e);
        }
    }

    /** The name is a class's, or one in JNDI. */
    Object find(String name) {
        return jndi == null ? construct(name) : lookUp(name);
    }

    void configure(Object factory) {
        recipe.under("property.").forEach((name, text) -> set(factory, name, text));
    }

    Object lookUp(String name) {
        try {
            // A context serves one thread at a time.
            synchronized (jndi) {
                return jndi.lookup(name);
            }
        } catch (NamingException | RuntimeException e) {
            throw jndiFailure("cannot look up `" + name + "`; check it and [java.jndi]", e);
        }
    }

    @Override
    public void close() {
        if (jndi != null) {
            Exceptions.ignoring(jndi::close);
        }
    }

    /** Returns false if there is no such setter. */
    static boolean trySet(Object factory, String name, String text) {
        List<Class<?>> types = List.copyOf(TYPES.keySet());
        Method setter = Arrays.stream(factory.getClass().getMethods())
                .filter(it -> it.getName().equalsIgnoreCase("set" + name)
                        && it.getParameterCount() == 1
                        && types.contains(it.getParameterTypes()[0]))
                .min(Comparator.comparing(it -> types.indexOf(it.getParameterTypes()[0])))
                .orElse(null);
        if (setter == null) {
            return false;
        }
        try {
            Reflection.call(factory, setter, TYPES.get(setter.getParameterTypes()[0]).apply(text));
            return true;
        } catch (Exception e) {
            throw Trouble.badInput("the factory refused the value of its property `" + name + "`: "
                    + Exceptions.describe(e));
        }
    }

    private static void set(Object factory, String name, String text) {
        if (!trySet(factory, name, text)) {
            throw Trouble.badInput(factory.getClass().getName() + " has no setter for `" + name
                    + "` that takes a string, number or boolean; check [java.properties]");
        }
    }

    private Object construct(String className) {
        boolean hasUrl = recipe.has("url");
        try {
            Class<?> type = Class.forName(className);
            return hasUrl
                    ? type.getConstructor(String.class).newInstance(recipe.text("url"))
                    : type.getConstructor().newInstance();
        } catch (NoSuchMethodException e) {
            throw Trouble.badInput(className + " has no public constructor that takes " + (hasUrl
                    ? "one String; replace `url` with [java.properties]"
                    : "nothing; give a `url`"));
        } catch (InvocationTargetException e) {
            throw Trouble.badInput(className + (hasUrl ? " refused the url: " : " threw ")
                    + Exceptions.describe(e.getCause()));
        } catch (ReflectiveOperationException | LinkageError e) {
            throw Trouble.badInput(className + " cannot be loaded: " + Exceptions.describe(e));
        }
    }

    private static Trouble jndiFailure(String what, Throwable cause) {
        String text = what + ": " + Exceptions.describe(cause);
        boolean unreachable = cause instanceof javax.naming.CommunicationException
                || cause instanceof javax.naming.ServiceUnavailableException;
        return unreachable ? Trouble.unavailable(text) : Trouble.badInput(text);
    }

    private static void addType(Class<?> plain, Class<?> boxed, Function<String, Object> parse) {
        TYPES.put(plain, parse);
        TYPES.put(boxed, parse);
    }

    /** Boolean.valueOf would read a mistake as false. */
    private static Object parseBoolean(String text) {
        if (!text.equals("true") && !text.equals("false")) {
            throw new IllegalArgumentException("it takes true or false");
        }
        return Boolean.valueOf(text);
    }
}
