package jmscheck;

import java.util.Arrays;

/** Prints the JMS API that a factory class implements, so that the bridge can be built for it. */
public final class Probe {
    /** The exit status that tells a mistake in the provider file from a JVM that cannot run. */
    private static final int BAD_INPUT = 2;

    private Probe() {}

    /** The arguments are the class, which is empty for JNDI, and the packages to consider. */
    public static void main(String[] arguments) {
        String name = arguments[0];
        try {
            Class<?> factory = name.isEmpty() ? null : load(name);
            for (String api : Arrays.asList(arguments).subList(1, arguments.length)) {
                String wanted = api + ".ConnectionFactory";
                if (exists(wanted) && (factory == null || load(wanted).isAssignableFrom(factory))) {
                    System.out.println(api + (exists(api + ".JMSContext") ? " 2" : " 1"));
                    return;
                }
            }
            System.err.println(factory == null
                    ? "the JMS API is not on the classpath; add its jar to `classpath` or `maven`"
                    : "the factory class " + name + " is not a JMS ConnectionFactory");
        } catch (ClassNotFoundException e) {
            System.err.println("the factory class " + name + " is not on the classpath;"
                    + " correct `factory`, or add its jar to `classpath` or `maven`");
        } catch (LinkageError e) {
            System.err.println("the factory class " + name + " cannot be loaded, so a jar is"
                    + " missing or needs a newer Java: " + e);
        }
        System.exit(BAD_INPUT);
    }

    private static Class<?> load(String name) throws ClassNotFoundException {
        return Class.forName(name, false, Probe.class.getClassLoader());
    }

    private static boolean exists(String name) {
        return Probe.class.getClassLoader().getResource(name.replace('.', '/') + ".class") != null;
    }
}
