package jmscheck;

import jakarta.jms.Destination;
import jakarta.jms.Message;
import jakarta.jms.Session;
import javax.transaction.xa.XAResource;

/** A JMS object and its owners. A connection has no session, and a session is its own. */
final class Handle {
    final Object object;
    final Link link;
    final Session session;
    /** The listeners and callbacks of the session that hold. */
    final Holds holds;
    /** What a producer was created for. */
    volatile Destination destination;
    /** Null unless this is a consumer on a pool's queue. */
    volatile Guard guard;
    /** An XA session's. A transaction manager keeps it, and a failed session may give it no more. */
    volatile XAResource resource;
    /** What a consumer has received. */
    private volatile Message first;
    private volatile Message last;

    Handle(Object object, Link link, Session session, Holds holds) {
        this.object = object;
        this.link = link;
        this.session = session;
        this.holds = holds;
    }

    void received(Message message) {
        if (first == null) {
            first = message;
        }
        last = message;
    }

    Message message(boolean oldest) {
        if (last == null) {
            throw Trouble.laneLost("the consumer has received no message");
        }
        return oldest ? first : last;
    }
}
