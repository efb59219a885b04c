//# TAG
/** The property that says which send a message came from. */
static final String TAG = "jmscheck_tag";
//# tagged
static <M extends Message> M tagged(M message, String name) throws JMSException {
    message.setStringProperty(TAG, name);
    return message;
}
//# tagIfWritable
static void tagIfWritable(Message message, String name) throws JMSException {
    try {
        tagged(message, name);
    } catch (MessageNotWriteableException readOnly) {
        // A message that was received keeps the name that it has.
    }
}
//# nameOf
static String nameOf(Message message) throws JMSException {
    if (message == null) {
        return "nothing";
    }
    String name = message.getStringProperty(TAG);
    return name == null ? "a foreign message" : name;
}
//# expect
/** Ends the try unless the message is one of these. */
static Message expect(Message message, String... names) throws JMSException {
    String name = nameOf(message);
    require(List.of(names).contains(name), String.join(" or ", names) + ", but got " + name);
    return message;
}
//# poll
/** Repeats a call that is free to give null at first. */
static Message poll(long millis, Callable<Message> call) throws Exception {
    long end = now() + millis;
    Message message;
    while ((message = call.call()) == null && now() < end) {
        Thread.sleep(10);
    }
    return message;
}
//# arrives
/** Whether the message comes before a receive gives null. */
static boolean arrives(String name, Callable<Message> receive) throws Exception {
    for (Message message; (message = receive.call()) != null; ) {
        if (nameOf(message).equals(name)) {
            return true;
        }
    }
    return false;
}
//# browse
static List<String> browse(QueueBrowser browser) throws JMSException {
    List<String> names = new ArrayList<>();
    for (Enumeration<?> all = browser.getEnumeration(); all.hasMoreElements(); ) {
        names.add(nameOf((Message) all.nextElement()));
    }
    return names;
}
//# sorted
static List<String> sorted(Enumeration<?> names) {
    List<String> all = new ArrayList<>();
    names.asIterator().forEachRemaining(name -> all.add(String.valueOf(name)));
    all.remove(TAG);
    Collections.sort(all);
    return all;
}
//# deliveryCount
/** Null unless the message has it as an int. */
static Integer deliveryCount(Message message) throws JMSException {
    Object count = message.getObjectProperty("JMSXDeliveryCount");
    return count instanceof Integer ? (Integer) count : null;
}
//# isNamed
/** Whether the two have the same kind and name. */
static boolean isNamed(Destination found, Destination wanted) throws JMSException {
    if (found instanceof Queue && wanted instanceof Queue) {
        return ((Queue) wanted).getQueueName().equals(((Queue) found).getQueueName());
    } else if (found instanceof Topic && wanted instanceof Topic) {
        return ((Topic) wanted).getTopicName().equals(((Topic) found).getTopicName());
    }
    return found == wanted;
}
//# bodyOf
/** The kind of body, and then what it holds. */
static List<Object> bodyOf(Message message) throws JMSException {
    if (message instanceof TextMessage) {
        return Arrays.asList("text", ((TextMessage) message).getText());
    } else if (message instanceof ObjectMessage) {
        return Arrays.asList("object", ((ObjectMessage) message).getObject());
    } else if (message instanceof BytesMessage) {
        BytesMessage body = (BytesMessage) message;
        body.reset();
        byte[] bytes = new byte[(int) body.getBodyLength()];
        int length = bytes.length == 0 ? 0 : Math.max(body.readBytes(bytes), 0);
        body.reset();
        return Arrays.asList("bytes", Arrays.copyOf(bytes, length));
    } else if (message instanceof MapMessage) {
        Map<String, Object> entries = new TreeMap<>();
        for (String name : sorted(((MapMessage) message).getMapNames())) {
            entries.put(name, ((MapMessage) message).getObject(name));
        }
        return Arrays.asList("map", entries);
    } else if (message instanceof StreamMessage) {
        StreamMessage body = (StreamMessage) message;
        List<Object> fields = new ArrayList<>();
        body.reset();
        try {
            for (;;) {
                fields.add(body.readObject());
            }
        } catch (MessageEOFException end) {
            body.reset();
            return Arrays.asList("stream", fields);
        }
    }
    return Arrays.asList("none", null);
}
//# isUnreadable
static boolean isUnreadable(Message message) {
    try {
        for (String name : sorted(message.getPropertyNames())) {
            message.getObjectProperty(name);
        }
        bodyOf(message);
        return false;
    } catch (JMSException | RuntimeException e) {
        return observed("reading it threw", e) != null;
    }
}
//# same
/** Compares by content. A map need not list an entry that is null. */
static boolean same(Object one, Object other) {
    if (one instanceof List && other instanceof List) {
        List<?> left = (List<?>) one;
        List<?> right = (List<?>) other;
        return left.size() == right.size()
                && IntStream.range(0, left.size()).allMatch(at -> same(left.get(at), right.get(at)));
    } else if (one instanceof Map && other instanceof Map) {
        Map<?, ?> left = (Map<?, ?>) one;
        Map<?, ?> right = (Map<?, ?>) other;
        return left.keySet().stream().allMatch(key -> same(left.get(key), right.get(key)))
                && right.keySet().stream().allMatch(key -> same(left.get(key), right.get(key)));
    }
    return Objects.deepEquals(one, other);
}
//# listOf
static List<Object> listOf(Object... items) {
    return Arrays.asList(items);
}
//# mapOf
static Map<String, Object> mapOf(Object... namesAndValues) {
    Map<String, Object> entries = new TreeMap<>();
    for (int at = 0; at < namesAndValues.length; at += 2) {
        entries.put((String) namesAndValues[at], namesAndValues[at + 1]);
    }
    return entries;
}
//# integers
static ArrayList<Integer> integers(Integer... items) {
    return new ArrayList<>(List.of(items));
}
//# fromHex
static byte[] fromHex(String digits) {
    byte[] bytes = new byte[digits.length() / 2];
    for (int at = 0; at < bytes.length; at++) {
        bytes[at] = (byte) Integer.parseInt(digits, 2 * at, 2 * at + 2, 16);
    }
    return bytes;
}
//# copied
/** The bytes that a read put in the buffer, or what it returned if that is negative. */
static Object copied(byte[] buffer, int count) {
    return count < 0 ? (Object) count : Arrays.copyOf(buffer, count);
}
//# scribbleOn
/** Changes an array or list, so that a later read shows whether the provider shares it. */
@SuppressWarnings("unchecked")
static void scribbleOn(Object value) {
    if (value instanceof byte[]) {
        byte[] bytes = (byte[]) value;
        for (int at = 0; at < bytes.length; at++) {
            bytes[at] = (byte) ~bytes[at];
        }
    } else if (value instanceof ArrayList) {
        ((ArrayList<Object>) value).add(0);
    }
}
//# overwrite
static void overwrite(Message message) throws JMSException {
    message.clearBody();
    if (message instanceof TextMessage) {
        ((TextMessage) message).setText("overwritten");
    }
}
//# isOfClass
static boolean isOfClass(Object value, String name) {
    return value != null && value.getClass().getName().equals(name);
}
