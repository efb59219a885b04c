//# nameIfSame
/** The name, if the destination is the known one, and otherwise the destination itself. */
static Object nameIfSame(Destination read, Destination known, String name) throws JMSException {
    boolean isQueue = read instanceof Queue && known instanceof Queue
            && Objects.equals(((Queue) read).getQueueName(), ((Queue) known).getQueueName());
    boolean isTopic = read instanceof Topic && known instanceof Topic
            && Objects.equals(((Topic) read).getTopicName(), ((Topic) known).getTopicName());
    return isQueue || isTopic ? name : read;
}
//# withoutUnique
String withoutUnique(String name) {
    return name == null ? null : name.replace(unique, "");
}
//# keepsListener
static boolean keepsListener(JMSProducer producer) {
    Object listener = Proxy.newProxyInstance(CompletionListener.class.getClassLoader(),
            new Class<?>[] {CompletionListener.class}, (proxy, method, arguments) -> 0);
    boolean kept = producer.setAsync((CompletionListener) listener).getAsync() == listener;
    producer.setAsync(null);
    return kept;
}
//# isSound
static boolean isSound(ConnectionMetaData data) throws JMSException {
    String numbers = observed("numbers", data.getJMSMajorVersion() + "." + data.getJMSMinorVersion());
    return String.valueOf(observed("JMS version", data.getJMSVersion())).startsWith(numbers)
            && !Objects.toString(observed("provider", data.getJMSProviderName()), "").isEmpty()
            && !Objects.toString(observed("its version", data.getProviderVersion()), "").isEmpty();
}
//# asObject
/** Picks the overload that takes any object. */
static Object asObject(Object value) {
    return value;
}
