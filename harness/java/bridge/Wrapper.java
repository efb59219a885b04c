package jmscheck;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A pool or cache around a factory, as the system properties jmscheck.wrapper* say. Each connection
 * gets one of its own, which ends with it. One for all would lend the same connection to unrelated
 * traces, with its client identifier and its failures.
 */
final class Wrapper {
    static final String CLASS = System.getProperty("jmscheck.wrapper");
    private static final String PROPERTY = "jmscheck.wrapper.property.";

    private final Object factory;
    private final Method creation;
    private final Object[] arguments;
    /** The connection, or the contexts that share one. */
    private final AtomicInteger open = new AtomicInteger();
    private volatile Object wrapper;
    private volatile Object first;
    private volatile boolean used;

    private Wrapper(Object factory, Method creation, Object[] arguments) {
        this.factory = factory;
        this.creation = creation;
        this.arguments = arguments;
    }

    /** The factory itself if no wrapper is named. */
    static Object around(Object factory) throws ClassNotFoundException {
        if (CLASS == null) {
            return factory;
        }
        Class<?> type = Class.forName(CLASS);
        Class<?>[] faces = Arrays.stream(type.getMethods())
                .filter(it -> it.getName().matches("create(Queue|Topic)?Connection"))
                .map(it -> it.getReturnType().getName() + "Factory").distinct()
                .map(Wrapper::load).filter(it -> it.isAssignableFrom(type)).toArray(Class<?>[]::new);
        return Proxy.newProxyInstance(type.getClassLoader(), faces, (proxy, method, arguments) -> {
            if (method.getDeclaringClass() == Object.class) {
                return call(factory, method, arguments);
            }
            Wrapper own = new Wrapper(factory, method, arguments);
            own.connect(null);
            return own.lend(null, method.getReturnType());
        });
    }

    private static Class<?> load(String name) {
        try {
            return Class.forName(name);
        } catch (ClassNotFoundException e) {
            throw new java.lang.IllegalStateException(e);
        }
    }

    private void connect(String clientId) throws Throwable {
        wrapper = Class.forName(CLASS).getConstructor().newInstance();
        set(System.getProperty("jmscheck.wrapper.target"), factory);
        for (String key : System.getProperties().stringPropertyNames()) {
            if (key.startsWith(PROPERTY)) {
                set(key.substring(PROPERTY.length()), System.getProperty(key));
            }
        }
        if (clientId != null) {
            set("clientId", clientId);
        }
        first = call(wrapper, creation, arguments);
    }

    /** Stands for a further context, or with null for what the factory made. */
    private Object lend(Object context, Class<?> face) {
        open.incrementAndGet();
        AtomicBoolean closed = new AtomicBoolean();
        return Proxy.newProxyInstance(face.getClassLoader(), new Class<?>[] {face},
                (proxy, method, values) -> {
                    String name = method.getName();
                    boolean isFresh = !used && face.getSimpleName().endsWith("Connection");
                    used |= method.getDeclaringClass() != Object.class;
                    // A cache takes the identifier as a property, before it connects.
                    if (name.equals("setClientID") && isFresh && setter("clientId").isPresent()) {
                        end();
                        connect((String) values[0]);
                        return null;
                    }
                    Object result = call(context == null ? first : context, method, values);
                    if (name.equals("close") && !closed.getAndSet(true)
                            && open.decrementAndGet() == 0) {
                        end();
                    }
                    return name.equals("createContext") ? lend(result, face) : result;
                });
    }

    private void end() throws Throwable {
        for (String name : new String[] {"destroy", "close", "stop"}) {
            try {
                call(wrapper, wrapper.getClass().getMethod(name));
                return;
            } catch (NoSuchMethodException other) {
                continue;
            }
        }
    }

    private Optional<Method> setter(String name) {
        return Arrays.stream(wrapper.getClass().getMethods()).filter(it ->
                it.getName().equalsIgnoreCase("set" + name) && it.getParameterCount() == 1).findAny();
    }

    private void set(String name, Object value) throws Throwable {
        Method setter = setter(name).orElseThrow(() ->
                new IllegalArgumentException(CLASS + " has no property " + name));
        Class<?> type = setter.getParameterTypes()[0];
        String text = String.valueOf(value);
        if (type == boolean.class && !text.matches("true|false")) {
            throw new IllegalArgumentException(name + " takes true or false");
        }
        call(wrapper, setter, type == boolean.class ? (Object) Boolean.valueOf(text)
                : type == int.class ? (Object) Integer.valueOf(text)
                : type == long.class ? (Object) Long.valueOf(text) : value);
    }

    private static Object call(Object target, Method method, Object... values) throws Throwable {
        try {
            return method.invoke(target, values);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }
}
