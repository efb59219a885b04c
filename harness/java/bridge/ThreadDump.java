package jmscheck;

import java.lang.management.ManagementFactory;
import java.lang.management.MonitorInfo;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.LongStream;

/** The stacks of some threads, of those that own what they wait for, and of deadlocked ones. */
final class ThreadDump {
    private ThreadDump() {}

    /** The replacement for Thread.getId is newer than Java 11. */
    @SuppressWarnings("deprecation")
    static String of(Collection<Thread> threads) {
        ThreadMXBean bean = ManagementFactory.getThreadMXBean();
        List<Long> ids = new ArrayList<>();
        threads.forEach(thread -> ids.add(thread.getId()));
        long[] deadlocked = bean.findDeadlockedThreads();
        if (deadlocked != null) {
            LongStream.of(deadlocked).filter(id -> !ids.contains(id)).forEach(ids::add);
        }
        StringBuilder text = new StringBuilder();
        for (int index = 0; index < ids.size(); index++) {
            ThreadInfo info = bean.getThreadInfo(new long[] {ids.get(index)}, true, false)[0];
            if (info != null) {
                write(info, text);
                if (info.getLockOwnerId() >= 0 && !ids.contains(info.getLockOwnerId())) {
                    ids.add(info.getLockOwnerId());
                }
            }
        }
        return text.toString();
    }

    /** ThreadInfo.toString stops after eight frames. */
    private static void write(ThreadInfo info, StringBuilder text) {
        text.append('"').append(info.getThreadName()).append("\" ").append(info.getThreadState());
        if (info.getLockName() != null) {
            text.append(" on ").append(info.getLockName());
        }
        if (info.getLockOwnerName() != null) {
            text.append(" owned by \"").append(info.getLockOwnerName()).append('"');
        }
        StackTraceElement[] frames = info.getStackTrace();
        for (int depth = 0; depth < frames.length; depth++) {
            text.append("\n    at ").append(frames[depth]);
            for (MonitorInfo monitor : info.getLockedMonitors()) {
                if (monitor.getLockedStackDepth() == depth) {
                    text.append("\n    - locked ").append(monitor);
                }
            }
        }
        text.append("\n\n");
    }
}
