package jmscheck;

import jakarta.jms.Message;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Messages of a class that no provider knows. */
final class Foreign {
    private Foreign() {}

    /**
     * Shows a message through its JMS interface alone. With {@code ownHeaders}, the headers that
     * a send sets are kept here, so that what is read back is exactly what the provider set.
     */
    static Message disguise(Message message, boolean ownHeaders) {
        Map<String, Object> headers = Collections.synchronizedMap(new HashMap<>());
        return Reflection.proxy(Kind.of(message).face, (self, method, arguments) -> {
            String name = method.getName();
            if (name.equals("equals")) {
                return self == arguments[0];
            } else if (ownHeaders && name.startsWith("setJMS")) {
                headers.put(name.replace("setJMS", "getJMS"), arguments[0]);
                return null;
            } else if (headers.containsKey(name)) {
                return headers.get(name);
            } else if (name.equals("getPropertyNames")) {
                // Some providers list this on a message that has never been sent.
                List<String> names = Deliveries.names(message.getPropertyNames());
                names.remove(Deliveries.COUNT);
                return Collections.enumeration(names);
            }
            return Reflection.call(message, method, arguments);
        });
    }
}
