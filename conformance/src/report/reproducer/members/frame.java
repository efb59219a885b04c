//# verdict
/** Gives 1 if a try shows the fault, 0 if the steps run without it, and 2 if they never do. */
static int verdict(int tries) throws InterruptedException {
    int verdict = 2;
    Set<String> told = new HashSet<>();
    // A try that goes otherwise shows nothing, so for a minute it is made up for.
    long lastChance = System.currentTimeMillis() + 60_000;
    for (int tried = 0, counted = 0; counted < tries && verdict != 1; tried++, counted++) {
        var run = new Reproducer();
        // Some faults need the time for a prefetch, and others a race.
        run.pace = List.of(50, 0, 5).get(tried % 3);
        run.round = tried / 3;
        FutureTask<Boolean> steps = new FutureTask<>(run::steps);
        Thread thread = inBackground(steps);
        while (thread.isAlive() && System.currentTimeMillis() < run.deadline) {
            thread.join(10);
        }
        try {
            verdict = steps.get(0, TimeUnit.SECONDS) ? 1 : 0;
        } catch (ExecutionException | TimeoutException e) {
            Throwable cause = e.getCause() == null ? e : e.getCause();
            if (told.add(run.step + " " + cause)) {
                observed("Step " + run.step + " went otherwise", cause);
            }
            counted -= tried < 10 * tries && System.currentTimeMillis() < lastChance ? 1 : 0;
        }
        run.over = true;
        for (AutoCloseable closer : run.closers) {
            inBackground(new FutureTask<>(() -> { closer.close(); return null; })).join(2000);
        }
    }
    return verdict;
}
//# withVariables
/** Puts the environment variable in place of each ${NAME}, and ${ in place of each $${. */
static String withVariables(String setting) {
    return Pattern.compile("\\$\\$\\{|\\$\\{(\\w+)\\}").matcher(setting).replaceAll(found -> {
        String name = found.group(1);
        String value = name == null ? "${" : System.getenv(name);
        need(value != null, "set the environment variable " + name);
        return Matcher.quoteReplacement(value);
    });
}
//# step
final String unique = "repro_" + UUID.randomUUID().toString().substring(0, 8) + "_";
final List<AutoCloseable> closers = new CopyOnWriteArrayList<>();
volatile int round;
volatile long pace, step, began, deadline = Long.MAX_VALUE;
volatile boolean over;

void step(int number) throws InterruptedException {
    if (over) {
        throw new InterruptedException("this try was given up");
    }
    // After the first round, the tries at the middle pace keep the recording's instead.
    boolean asRecorded = round > 0 && pace == 5 && number <= RECORDED_MILLIS.length;
    long due = began + (asRecorded ? RECORDED_MILLIS[number - 1] : 0);
    Thread.sleep(asRecorded ? Math.max(0, due - System.currentTimeMillis()) : pace);
    step = number;
    began = System.currentTimeMillis();
    deadline = began + PATIENCE_MILLIS;
}
//# Action
interface Action {
    void run() throws Exception;
}
//# inBackground
static Thread inBackground(Runnable work) {
    Thread thread = new Thread(work);
    thread.setDaemon(true);
    thread.start();
    return thread;
}
//# endsWithin
/** Whether the call returns or throws in time. */
static boolean endsWithin(long millis, Action call) {
    CompletableFuture<Boolean> ended = new CompletableFuture<>();
    inBackground(() -> {
        thrownBy(call);
        ended.complete(true);
    });
    return ended.completeOnTimeout(false, millis, TimeUnit.MILLISECONDS).join();
}
//# thrownBy
/** What the call throws, or null. A method that the provider lacks shows nothing. */
static Throwable thrownBy(Action call) {
    try {
        call.run();
        return null;
    } catch (LinkageError e) {
        throw e;
    } catch (Exception | Error e) {
        return e;
    }
}
//# thrownOrLacking
/** What the call throws, or null. A method that the provider lacks gives its error. */
static Throwable thrownOrLacking(Action call) {
    try {
        return thrownBy(call);
    } catch (IncompatibleClassChangeError e) {
        return e;
    }
}
//# observed
static <T> T observed(String what, T value) {
    String text = Arrays.deepToString(new Object[] {value}).replaceAll("\\p{Cc}", "?");
    System.out.println(what + ": " + text.substring(1, Math.min(text.length() - 1, 300)));
    return value;
}
//# require
/** Ends the try unless things have gone as the last step needs. */
static void require(boolean condition, String expectation) {
    if (!condition) {
        throw new AssertionError("expected " + expectation);
    }
}
//# factory
/** Change this if your connection factory is made in another way. */
static Object factory(String className, String url) throws Exception {
    return Class.forName(className).getConstructor(String.class).newInstance(url);
}
//# administered
/** Fixes the client identifier, as an administrator would. */
static Object administered(Object factory, String clientId) throws Exception {
    factory.getClass().getMethod("setClientID", String.class).invoke(factory, clientId);
    return factory;
}
//# connect
Connection connect() throws Exception {
    Connection connection = ((ConnectionFactory) factory(factoryClass, url)).createConnection();
    closers.add(connection::close);
    return connection;
}
//# spareSession
/** Makes the arguments that the session under test cannot. */
Session spareSession() throws Exception {
    return connect().createSession(false, Session.AUTO_ACKNOWLEDGE);
}
//# connectAsStranger
void connectAsStranger() throws Exception {
    ConnectionFactory factory = (ConnectionFactory) factory(factoryClass, url);
    Connection connection = factory.createConnection("jmscheck_stranger", "jmscheck_stranger");
    closers.add(connection::close);
    connection.start();
    connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
}
//# closeAll
static void closeAll(JMSContext... contexts) {
    for (JMSContext context : contexts) {
        context.close();
    }
}
//# refusals
final List<Throwable> refusals = new CopyOnWriteArrayList<>();
//# refused
/** Makes a call that has to throw, and not because the provider lacks it. */
Throwable refused(Action call) {
    Throwable thrown = thrownBy(call);
    require(thrown != null, "an exception");
    require(!(thrown instanceof UnsupportedOperationException), "support for the call");
    refusals.add(thrown);
    return thrown;
}
//# orNull
/** Makes a call that may throw. */
static <T> T orNull(Callable<T> call) {
    try {
        return call.call();
    } catch (Exception e) {
        return null;
    }
}
//# isAnyOf
static boolean isAnyOf(Throwable thrown, Class<?>... classes) {
    return Arrays.stream(classes).anyMatch(it -> it.isInstance(thrown));
}
//# isRollback
static boolean isRollback(Throwable thrown) {
    int code = thrown instanceof XAException ? ((XAException) thrown).errorCode : 0;
    return code >= XAException.XA_RBBASE && code <= XAException.XA_RBEND;
}
//# now
static long now() {
    return System.currentTimeMillis();
}
//# between
static boolean between(long earliest, long time, long latest) {
    return earliest <= time && time <= latest;
}
//# longestName
/** A name of 128 characters, with every kind that a provider must accept. */
static String longestName(String start) {
    return (start + ".-_$\u00e9Z9".repeat(19)).substring(0, 128);
}
//# Branch
static final class Branch implements Xid {
    final byte[] id;

    Branch(String name) {
        id = name.getBytes(StandardCharsets.UTF_8);
    }

    @Override
    public int getFormatId() {
        return 1;
    }

    @Override
    public byte[] getGlobalTransactionId() {
        return id.clone();
    }

    @Override
    public byte[] getBranchQualifier() {
        return new byte[] {1};
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Xid && Arrays.equals(((Xid) other).getGlobalTransactionId(), id);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(id);
    }
}
//# resources
final Map<XASession, XAResource> resources = new IdentityHashMap<>();
//# resourceOf
/** A transaction manager asks once, and a session that has failed may not give it again. */
synchronized XAResource resourceOf(XASession session) {
    return resources.computeIfAbsent(session, XASession::getXAResource);
}
//# prepared
/** The branches of this try that a whole scan finds, in order. */
List<String> prepared(XAResource resource) throws XAException {
    Xid[] found = resource.recover(XAResource.TMSTARTRSCAN | XAResource.TMENDRSCAN);
    List<String> names = new ArrayList<>();
    for (Xid xid : found == null ? new Xid[0] : found) {
        String name = new String(xid.getGlobalTransactionId(), StandardCharsets.UTF_8);
        if (name.startsWith(unique)) {
            names.add(name.substring(unique.length()));
        }
    }
    Collections.sort(names);
    return names;
}
//# crashBroker
static List<String> crashCommand;

void crashBroker(String request) throws Exception {
    deadline = Long.MAX_VALUE;
    if (crashCommand.isEmpty()) {
        System.out.println(request + ", start it on the same store, and press Enter.");
        for (int key = 0; key != '\n'; key = System.in.read()) {
            require(key >= 0, "Enter");
        }
    } else {
        int status = new ProcessBuilder(crashCommand).inheritIO().start().waitFor();
        require(status == 0, "the crash command to succeed");
    }
    deadline = now() + 120_000;
    while (!over && thrownBy(this::spareSession) != null) {
        Thread.sleep(200);
    }
}
//# Wire
/** Relays a connection through 127.0.0.1, so that it can be reset. */
final class Wire {
    final ServerSocket server = new ServerSocket(0, 8, InetAddress.getByName("127.0.0.1"));
    final List<Socket> sockets = new CopyOnWriteArrayList<>();
    final Matcher brokers = Pattern.compile("(//(?:[^/@,]*@)?)([^/:@,(]+):(\\d+)").matcher(url);
    final String relayedUrl = brokers.replaceAll("$1" + "127.0.0.1:" + server.getLocalPort());
    /** Whether a client that reconnects is let back in. */
    final boolean reopens;
    /** A slow network leaves more in flight at a cut, and a lull before the cut leaves nothing. */
    final long lag = List.of(0, 0, 20, 3).get(round % 4), lull = round % 4 == 1 ? 100 : 0;
    /** How long the next calls may run before the client learns of a cut. */
    final long lateness = pace == 0 ? List.of(50, 50, 50, 0).get(round % 4) : round % 2 * 3 * pace;
    volatile boolean armed;
    volatile boolean requested;
    volatile boolean silent;

    Wire(boolean reopens) throws Exception {
        this.reopens = reopens;
        require(brokers.reset().find(), "a URL with a host and a port");
        closers.add(server);
        closers.add(this::reset);
        inBackground(() -> thrownBy(() -> {
            for (;;) {
                accept(server.accept());
            }
        }));
    }

    void accept(Socket near) throws IOException {
        for (brokers.reset(); !silent && brokers.find(); ) {
            Socket far;
            try {
                far = new Socket(brokers.group(2), Integer.parseInt(brokers.group(3)));
            } catch (IOException down) {
                continue;
            }
            sockets.addAll(List.of(near, far));
            inBackground(() -> thrownBy(() -> relay(near, far, true)));
            inBackground(() -> thrownBy(() -> relay(far, near, false)));
            return;
        }
        near.close();
    }

    void relay(Socket from, Socket to, boolean isRequest) throws Exception {
        try (to) {
            to.setTcpNoDelay(true);
            byte[] buffer = new byte[16384];
            for (int length; (length = from.getInputStream().read(buffer)) > 0; ) {
                Thread.sleep(lag);
                if (isRequest) {
                    requested = armed;
                } else if (requested && !silent) {
                    severAfter(lateness);
                }
                to.getOutputStream().write(buffer, 0, silent ? 0 : length);
            }
        }
    }

    /** Lets the next request through, and resets the connection in place of the reply. */
    void cutBeforeReply() throws Exception {
        Thread.sleep(lull);
        armed = true;
    }

    /** Cuts it anyway, since the call may have needed no reply. */
    void finishCut() throws Exception {
        Thread.sleep(4 * pace);
        if (armed && !silent) {
            severAfter(lateness);
        }
    }

    /** Lets what is on its way arrive, then nothing, and resets the connection a little later. */
    void silence() throws Exception {
        Thread.sleep(100);
        severAfter(800);
    }

    void cut() throws Exception {
        Thread.sleep(lull);
        severAfter(lateness);
    }

    void severAfter(long millis) throws Exception {
        silent = true;
        if (millis == 0) {
            sever();
            return;
        }
        inBackground(() -> thrownBy(() -> {
            Thread.sleep(millis);
            sever();
        }));
    }

    void sever() throws Exception {
        if (!reopens) {
            server.close();
        }
        reset();
    }

    void reset() throws Exception {
        armed = false;
        requested = false;
        for (Socket socket : sockets) {
            thrownBy(() -> socket.setSoLinger(true, 0));
            socket.close();
        }
        silent = false;
    }
}
