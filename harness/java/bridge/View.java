package jmscheck;

import jakarta.jms.JMSConsumer;
import jakarta.jms.MessageConsumer;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Collections;
import java.util.Set;

/**
 * Shows an object of the simplified API as its classic counterpart, whose methods mostly have the
 * same names. Each call goes straight to its namesake, and exceptions pass unchanged.
 */
final class View implements InvocationHandler {
    private final Class<?> face;
    private volatile Object target;

    private View(Class<?> face, Object target) {
        this.face = face;
        this.target = target;
    }

    static <C, S> C of(Class<C> classic, Class<S> simplified, S target) {
        return Reflection.proxy(classic, new View(simplified, target));
    }

    static <S> S target(Object view, Class<S> simplified) {
        return simplified.cast(((View) Proxy.getInvocationHandler(view)).target);
    }

    static void retarget(Object view, Object target) {
        ((View) Proxy.getInvocationHandler(view)).target = target;
    }

    @Override
    public Object invoke(Object self, Method method, Object[] arguments) throws Exception {
        String name = method.getName().replace("getAcknowledgeMode", "getSessionMode")
                .replaceFirst("^set.+Property$", "setProperty");
        Method namesake = Reflection.method(face, name, method.getParameterTypes());
        Object result = Reflection.call(target, namesake, arguments);
        if (result instanceof Set && name.equals("getPropertyNames")) {
            return Collections.enumeration((Set<?>) result);
        }
        return namesake.getReturnType() == JMSConsumer.class
                ? of(MessageConsumer.class, JMSConsumer.class, (JMSConsumer) result)
                : result;
    }
}
