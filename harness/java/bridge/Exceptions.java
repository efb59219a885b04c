package jmscheck;

import jakarta.jms.InvalidClientIDException;
import jakarta.jms.InvalidDestinationException;
import jakarta.jms.InvalidSelectorException;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import jakarta.jms.MessageEOFException;
import jakarta.jms.MessageFormatException;
import jakarta.jms.MessageNotReadableException;
import jakarta.jms.MessageNotWriteableException;
import jakarta.jms.ResourceAllocationException;
import jakarta.jms.TransactionInProgressException;
import jakarta.jms.TransactionRolledBackException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** What the provider threw, in the protocol's terms. */
final class Exceptions {
    interface Attempt {
        void run() throws Exception;
    }

    /** Subclasses come before their superclasses. */
    private static final List<Class<?>> STANDARD = List.of(
            jakarta.jms.IllegalStateException.class,
            InvalidClientIDException.class,
            InvalidDestinationException.class,
            InvalidSelectorException.class,
            JMSSecurityException.class,
            MessageEOFException.class,
            MessageFormatException.class,
            MessageNotReadableException.class,
            MessageNotWriteableException.class,
            ResourceAllocationException.class,
            TransactionInProgressException.class,
            TransactionRolledBackException.class,
            JMSException.class,
            NumberFormatException.class,
            IllegalArgumentException.class,
            IndexOutOfBoundsException.class,
            NullPointerException.class,
            UnsupportedOperationException.class);

    private Exceptions() {}

    static String standardClass(Throwable thrown) {
        return STANDARD.stream().filter(standard -> standard.isInstance(thrown))
                .map(Class::getSimpleName).findFirst().orElse("RuntimeException");
    }

    /** The exception and its root cause. */
    static String describe(Throwable thrown) {
        List<Throwable> chain = chain(thrown);
        String text = thrown.toString();
        Throwable root = chain.get(chain.size() - 1);
        boolean told = root.getMessage() != null && text.contains(root.getMessage());
        return root == thrown || told ? text : text + " (" + root + ")";
    }

    /** A more specific class names its own reason, and may wrap I/O on a message body. */
    static boolean isNetworkFailure(Throwable thrown) {
        return List.of("JMSException", "RuntimeException").contains(standardClass(thrown))
                && chain(thrown).stream().anyMatch(IOException.class::isInstance);
    }

    /** For housekeeping, whose failure is no trace's outcome. */
    static void ignoring(Attempt attempt) {
        try {
            attempt.run();
        } catch (Exception ignored) {
            return;
        }
    }

    private static List<Throwable> chain(Throwable thrown) {
        List<Throwable> chain = new ArrayList<>();
        for (Throwable link = thrown; link != null && !chain.contains(link); ) {
            chain.add(link);
            link = link.getCause() == null && link instanceof JMSException
                    ? ((JMSException) link).getLinkedException()
                    : link.getCause();
        }
        return chain;
    }
}
