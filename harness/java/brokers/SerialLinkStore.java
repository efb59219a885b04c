package jmscheck;

import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.apache.qpid.server.model.VirtualHost;
import org.apache.qpid.server.virtualhost.AbstractVirtualHost;

/**
 * Broker-J's store of durable links, with one caller at a time. It saves each link in a serializable
 * transaction, and in Derby those of unrelated traces deadlock and then fail.
 */
final class SerialLinkStore implements InvocationHandler {
    private final Object store;

    private SerialLinkStore(Object store) {
        this.store = store;
    }

    /** The broker has no setting for this. */
    static void install(VirtualHost<?> host) throws ReflectiveOperationException {
        Object registry = field(AbstractVirtualHost.class, "_linkRegistry").get(host);
        // Only the plug-in for AMQP 1.0 has links.
        if (registry == null) {
            return;
        }
        Field store = field(registry.getClass(), "_linkStore");
        store.set(registry, Proxy.newProxyInstance(store.getType().getClassLoader(),
                new Class<?>[] {store.getType()}, new SerialLinkStore(store.get(registry))));
    }

    private static Field field(Class<?> owner, String name) throws NoSuchFieldException {
        Field field = owner.getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }

    @Override
    public synchronized Object invoke(Object proxy, Method method, Object[] arguments)
            throws Throwable {
        try {
            return method.invoke(store, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }
}
