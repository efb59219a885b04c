package jmscheck;

/** Prints the JMS API that a factory class implements, so that the bridge can be built for it. */
public final class Probe {
    /** The exit status that tells a mistake in the provider file from a JVM that cannot run. */
    private static final int BAD_INPUT = 2;

    private Probe() {}

    public static void main(String[] arguments) {
        String name = arguments[0];
        try {
            Class<?> factory = load(name);
            for (String api : new String[] {"jakarta.jms", "javax.jms"}) {
                String wanted = api + ".ConnectionFactory";
                if (exists(wanted) && load(wanted).isAssignableFrom(factory)) {
                    System.out.println(api + (exists(api + ".JMSContext") ? " 2" : " 1"));
                    return;
                }
            }
            System.err.println("the factory class " + name + " is not a JMS ConnectionFactory");
        } catch (ClassNotFoundException e) {
            System.err.println("the factory class " + name + " is not on the classpath");
        } catch (LinkageError e) {
            System.err.println("the factory class " + name + " cannot be loaded: " + e);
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
