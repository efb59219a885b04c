package jmscheck;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;

/** Calls by name, for families of methods and for those that an older API lacks. */
final class Reflection {
    private Reflection() {}

    static Method method(Class<?> face, String name, Class<?>... parameters) {
        try {
            return face.getMethod(name, parameters);
        } catch (NoSuchMethodException e) {
            throw new Unsupported(face.getName() + " has no such " + name);
        }
    }

    /** Throws what the method throws. */
    static Object call(Object target, Method method, Object... arguments) throws Exception {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            if (e.getCause() instanceof Error) {
                throw (Error) e.getCause();
            }
            throw (Exception) e.getCause();
        } catch (IllegalAccessException | IllegalArgumentException e) {
            throw Trouble.laneLost("the bridge cannot call " + method + ": " + e);
        }
    }

    static <T> T proxy(Class<T> face, InvocationHandler handler) {
        return face.cast(
                Proxy.newProxyInstance(face.getClassLoader(), new Class<?>[] {face}, handler));
    }
}
