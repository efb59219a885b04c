package jmscheck;

import java.io.File;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.List;
import org.apache.activemq.store.kahadb.MessageDatabase;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.helpers.MessageFormatter;
import org.slf4j.helpers.NOPLogger;
import org.slf4j.helpers.SubstituteLogger;

/** KahaDB's index, which a kill can corrupt, and which can be rebuilt from the journal. */
final class KahaDbIndex {
    /** While SLF4J is in this state, it hands out loggers whose output can be redirected. */
    private static final int ONGOING_INITIALIZATION = 1;

    private KahaDbIndex() {}

    /**
     * Reports the rebuilds that KahaDB makes unasked, of which only its log tells. A logging back
     * end would have to differ with the release of SLF4J, and yield to any on the classpath.
     * This must come before the first use of KahaDB.
     */
    static void watch() throws ReflectiveOperationException {
        Field state = LoggerFactory.class.getDeclaredField("INITIALIZATION_STATE");
        state.setAccessible(true);
        LoggerFactory.getILoggerFactory();
        int settled = state.getInt(null);
        state.setInt(null, ONGOING_INITIALIZATION);
        SubstituteLogger log = (SubstituteLogger) LoggerFactory.getLogger(MessageDatabase.class);
        Class.forName(MessageDatabase.class.getName());
        state.setInt(null, settled);

        InvocationHandler listener = (self, method, arguments) -> {
            if (method.getName().equals("warn") && arguments[0] instanceof String) {
                hear((String) arguments[0], Arrays.copyOfRange(arguments, 1, arguments.length));
            }
            return method.invoke(NOPLogger.NOP_LOGGER, arguments);
        };
        log.setDelegate((Logger) Proxy.newProxyInstance(
                Logger.class.getClassLoader(), new Class<?>[] {Logger.class}, listener));
    }

    private static void hear(String warning, Object[] arguments) {
        if (warning.contains("Recovering the index")) {
            String said = MessageFormatter.arrayFormat(warning, arguments).getMessage();
            Launcher.incident("the broker rebuilt its index from its journal, and said: " + said);
        }
    }

    /** The next start finds no index, and rebuilds it. */
    static void remove(File folder) {
        boolean removed = false;
        for (String name : List.of("db.data", "db.redo", "db.free")) {
            removed |= new File(folder, name).delete();
        }
        if (removed) {
            Launcher.incident("jmscheck removed the index on which the broker could not start, so"
                    + " that it would be rebuilt from the journal.");
        }
    }
}
