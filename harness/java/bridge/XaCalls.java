package jmscheck;

import jakarta.jms.JMSException;
import jakarta.jms.XAConnection;
import jakarta.jms.XAConnectionFactory;
import jakarta.jms.XASession;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/** XA connections, and the calls that a transaction manager would make. */
final class XaCalls {
    private XaCalls() {}

    static void addTo(Calls calls) {
        calls.action("xa:connect", step -> ConnectionCalls.connect(step, XAConnectionFactory.class,
                it -> new Link(step, step.lane.provider.connectXa(it))));
        calls.action("xa:connect-only-as-stranger", step -> Exceptions.ignoring(
                ConnectionCalls.strangersFactory(step, XAConnectionFactory.class).createXAConnection(
                        ConnectionCalls.STRANGER, ConnectionCalls.STRANGER)::close));
        calls.action("xa:create-session", XaCalls::createSession);
        calls.query("xa:get-mode",
                step -> Map.of("mode", step.session().getTransacted() ? "transacted" : "auto"));
        calls.query("xa:xa", XaCalls::act);
        calls.query("xa:xa-recover", XaCalls::recover);
    }

    private static void createSession(Step step) throws JMSException {
        XASession session = ((XAConnection) step.connection()).createXASession();
        ConnectionCalls.addSession(step, session);
        step.lane.get(step.call.text("session")).resource = session.getXAResource();
    }

    private static Object act(Step step) throws XAException {
        XAResource resource = step.subject.resource;
        Branch branch = step.lane.leftovers.branches.computeIfAbsent(
                step.call.text("branch"), name -> new Branch(step.real.text("branch")));
        String action = step.call.text("action");
        switch (action) {
            case "start":
                branch.settled = false;
                resource.start(branch, XAResource.TMNOFLAGS);
                break;
            case "resume":
                resource.start(branch, XAResource.TMRESUME);
                break;
            case "end":
                resource.end(branch, XAResource.TMSUCCESS);
                break;
            case "suspend":
                resource.end(branch, XAResource.TMSUSPEND);
                break;
            case "join":
                resource.start(branch, XAResource.TMJOIN);
                break;
            case "fail":
                resource.end(branch, XAResource.TMFAIL);
                break;
            case "forget":
                resource.forget(branch);
                break;
            case "prepare":
                return resource.prepare(branch) == XAResource.XA_RDONLY ? "read-only" : "ok";
            case "commit":
            case "commit-one-phase":
                resource.commit(branch, action.equals("commit-one-phase"));
                branch.settled = true;
                break;
            case "rollback":
                resource.rollback(branch);
                branch.settled = true;
                break;
            default:
                throw new Unsupported("the bridge has no XA action " + action);
        }
        return "ok";
    }

    private static Object recover(Step step) throws XAException {
        Xid[] found =
                step.subject.resource.recover(XAResource.TMSTARTRSCAN | XAResource.TMENDRSCAN);
        List<String> names = new ArrayList<>();
        for (Xid xid : found == null ? new Xid[0] : found) {
            step.lane.leftovers.branches.forEach((name, branch) -> {
                if (branch.equals(xid)) {
                    names.add(name);
                }
            });
        }
        return Map.of("branches", names);
    }
}
