//# factory
/** The factory that was wrapped last. */
static Object wrapped;

/** Change this if your connection factory is made in another way. */
static Object factory(String className, String url) throws Exception {
    wrapped = Class.forName(className).getConstructor(String.class).newInstance(url);
    return Wrapper.around(wrapped);
}
//# administered
/** Fixes the client identifier, as an administrator would. */
static Object administered(Object wrapper, String clientId) throws Exception {
    wrapped.getClass().getMethod("setClientID", String.class).invoke(wrapped, clientId);
    return wrapper;
}
