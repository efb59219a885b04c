package jmscheck;

import jakarta.jms.Connection;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import jakarta.jms.XAConnection;
import jakarta.jms.XAConnectionFactory;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;

/** What outlasts a lane's connections, and so has to be removed after them. */
final class Leftovers {
    /** Every branch that the trace has named, by its short name. */
    final Map<String, Branch> branches = new ConcurrentHashMap<>();
    final Queue<AutoCloseable> factories = new ConcurrentLinkedQueue<>();
    /** Subscription names by client identifier, which is empty if there is none. */
    private final Map<String, Set<String>> subscriptions = new ConcurrentHashMap<>();

    /** The durable subscriptions to remove at the end, for this connection's identifier. */
    Set<String> subscriptionsOf(Link link) {
        String clientId = link.clientId == null ? "" : link.clientId;
        return subscriptions.computeIfAbsent(clientId, id -> ConcurrentHashMap.newKeySet());
    }

    void remove(Provider provider) {
        if (branches.values().stream().anyMatch(branch -> !branch.settled)) {
            Exceptions.ignoring(() -> rollBack(provider));
        }
        subscriptions.forEach((clientId, names) -> {
            if (!names.isEmpty()) {
                Exceptions.ignoring(() -> unsubscribe(provider, clientId, names));
            }
        });
        factories.forEach(factory -> Exceptions.ignoring(factory::close));
    }

    private void rollBack(Provider provider) throws JMSException {
        XAConnection connection = provider.connectXa((XAConnectionFactory) provider.xaFactory);
        try {
            XAResource resource = connection.createXASession().getXAResource();
            branches.values().stream().filter(branch -> !branch.settled)
                    .forEach(branch -> Exceptions.ignoring(() -> rollBack(resource, branch)));
        } finally {
            connection.close();
        }
    }

    private static void rollBack(XAResource resource, Branch branch) throws XAException {
        try {
            resource.rollback(branch);
        } catch (XAException e) {
            // A suspended branch has to be ended first.
            if (e.errorCode == XAException.XAER_PROTO) {
                resource.start(branch, XAResource.TMRESUME);
                resource.end(branch, XAResource.TMSUCCESS);
                resource.rollback(branch);
            }
        }
    }

    private static void unsubscribe(Provider provider, String clientId, Set<String> names)
            throws JMSException {
        Connection connection = provider.reclaim(clientId.isEmpty() ? null : clientId);
        try {
            Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
            names.forEach(name -> Exceptions.ignoring(() -> session.unsubscribe(name)));
        } finally {
            connection.close();
        }
    }
}
