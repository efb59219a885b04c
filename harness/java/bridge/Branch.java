package jmscheck;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import javax.transaction.xa.Xid;

/** A branch of a distributed transaction, whose global identifier is its real name. */
final class Branch implements Xid {
    private static final int FORMAT = 0x4a4d53;

    /** It is known to have been committed or rolled back. */
    volatile boolean settled;
    private final String realName;

    Branch(String realName) {
        this.realName = realName;
    }

    @Override
    public int getFormatId() {
        return FORMAT;
    }

    @Override
    public byte[] getGlobalTransactionId() {
        return realName.getBytes(UTF_8);
    }

    @Override
    public byte[] getBranchQualifier() {
        return new byte[] {1};
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Xid
                && ((Xid) other).getFormatId() == FORMAT
                && Arrays.equals(((Xid) other).getGlobalTransactionId(), getGlobalTransactionId())
                && Arrays.equals(((Xid) other).getBranchQualifier(), getBranchQualifier());
    }

    @Override
    public int hashCode() {
        return realName.hashCode();
    }

    @Override
    public String toString() {
        return realName;
    }
}
