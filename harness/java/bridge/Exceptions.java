package jmscheck;

import jakarta.jms.JMSException;
import java.io.IOException;
import java.io.InvalidClassException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import javax.transaction.xa.XAException;

/** What the provider threw, in the protocol's terms. */
final class Exceptions {
    interface Attempt {
        void run() throws Exception;
    }

    private static final String JMS = "jakarta.jms.";
    private static final Set<String> JMS_CLASSES = Set.of(
            "IllegalStateException",
            "InvalidClientIDException",
            "InvalidDestinationException",
            "InvalidSelectorException",
            "JMSSecurityException",
            "MessageEOFException",
            "MessageFormatException",
            "MessageNotReadableException",
            "MessageNotWriteableException",
            "ResourceAllocationException",
            "TransactionInProgressException",
            "TransactionRolledBackException",
            "JMSException");
    private static final Set<Class<?>> JAVA_CLASSES = Set.of(
            NumberFormatException.class,
            IllegalArgumentException.class,
            IndexOutOfBoundsException.class,
            NullPointerException.class,
            UnsupportedOperationException.class,
            XAException.class);
    private static final Pattern PLATFORM = Pattern.compile("(java|jdk|sun|com\\.sun\\.proxy)\\.");
    private static final int MOST_FRAMES = 30;

    private Exceptions() {}

    /** With {@code twins}, an unchecked JMS exception goes by the name of its checked twin. */
    static Map<String, Object> report(Throwable thrown, boolean twins) {
        String name = standardClass(thrown, twins);
        if (thrown instanceof XAException) {
            int code = ((XAException) thrown).errorCode;
            return Map.of("class", name, "text", describe(thrown) + " (error code " + code + ")",
                    "stack", stack(thrown), "xa_code", code);
        }
        return Map.of("class", name, "text", describe(thrown), "stack", stack(thrown));
    }

    /** The stack traces of the exception and its causes, each as far as the bridge's own frames. */
    private static String stack(Throwable thrown) {
        StringBuilder text = new StringBuilder();
        for (Throwable link : chain(thrown)) {
            text.append(link == thrown ? "" : "\nCaused by: ").append(link);
            Arrays.stream(link.getStackTrace())
                    .takeWhile(frame -> !frame.getClassName().startsWith("jmscheck."))
                    .limit(MOST_FRAMES).forEach(frame -> text.append("\n    at ").append(frame));
        }
        return text.toString();
    }

    static String standardClass(Throwable thrown, boolean twins) {
        int code = thrown instanceof XAException ? ((XAException) thrown).errorCode : 0;
        if (code >= XAException.XA_RBBASE && code <= XAException.XA_RBEND) {
            return "TransactionRolledBackException";
        }
        for (Class<?> type = thrown.getClass(); type != null; type = type.getSuperclass()) {
            String name = type.getSimpleName().replace("Runtime", twins ? "" : "Runtime");
            if (JAVA_CLASSES.contains(type)
                    || type.getName().startsWith(JMS) && JMS_CLASSES.contains(name)) {
                return name;
            }
        }
        return "RuntimeException";
    }

    /** Whether it arose in the bridge's own code, and not under a call into the provider. */
    static boolean isTheBridges(Throwable thrown) {
        return Arrays.stream(thrown.getStackTrace()).map(StackTraceElement::getClassName)
                .filter(name -> !PLATFORM.matcher(name).lookingAt()).findFirst()
                .filter(name -> name.startsWith("jmscheck.")).isPresent();
    }

    /** The result of a JMS 2.0 getter, or null if the provider lacks it. */
    static Object unlessLacking(Callable<Object> getter) throws Exception {
        try {
            return getter.call();
        } catch (Unsupported | UnsupportedOperationException | IncompatibleClassChangeError e) {
            return null;
        }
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
        return List.of("JMSException", "RuntimeException").contains(standardClass(thrown, true))
                && chain(thrown).stream().anyMatch(IOException.class::isInstance);
    }

    /** Whether a filter, or a client's list of trusted packages, refused a class. */
    static boolean isUntrustedClass(Throwable thrown) {
        return chain(thrown).stream().anyMatch(
                it -> it instanceof ClassNotFoundException || it instanceof InvalidClassException);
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
