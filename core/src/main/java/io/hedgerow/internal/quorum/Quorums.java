package io.hedgerow.internal.quorum;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.LongPredicate;

/** The quorums of a fixed list of voters: every set that holds more than half of them. Immutable. */
public final class Quorums {
    private final long[] voters;

    public Quorums(List<Long> voters) {
        this.voters = voters.stream().mapToLong(Long::longValue).toArray();
    }

    /** Whether those of these voters that pass the test form a quorum of them. */
    public static boolean isQuorum(List<Long> voters, LongPredicate agrees) {
        int count = 0;
        for (long voter : voters) {
            if (agrees.test(voter)) count++;
        }
        return count >= majorityOf(voters.size());
    }

    /**
     * The same test while the voters may be changing, when it takes a quorum of the old voters and one of the new. If
     * either were enough, a quorum of the old and a quorum of the new could decide differently without ever meeting.
     *
     * @param outgoing the old voters, or none if no change is under way
     */
    public static boolean isJointQuorum(List<Long> voters, List<Long> outgoing, LongPredicate agrees) {
        return isQuorum(voters, agrees) && (outgoing.isEmpty() || isQuorum(outgoing, agrees));
    }

    /** Whether the voters that pass the test form a quorum. */
    public boolean isQuorum(LongPredicate agrees) {
        int count = 0;
        for (long voter : voters) {
            if (agrees.test(voter)) count++;
        }
        return count >= majorityOf(voters.length);
    }

    /** Whether the voters at these {@linkplain #indexOf indexes} form a quorum. */
    boolean isQuorum(BitSet indexes) {
        return indexes.cardinality() >= majorityOf(voters.length);
    }

    /**
     * The highest number that every voter of some quorum has reached, such as the last round that a quorum has
     * answered.
     *
     * @param reached a number for each voter, by its {@linkplain #indexOf index}
     */
    public long highestReached(long[] reached) {
        long[] ascending = reached.clone();
        Arrays.sort(ascending);
        return ascending[voters.length - majorityOf(voters.length)];
    }

    /** A member's index in the list of voters, or -1 if it has no vote. */
    public int indexOf(long member) {
        for (int i = 0; i < voters.length; i++) {
            if (voters[i] == member) return i;
        }
        return -1;
    }

    /** Exactly half is too few: the two halves of an even number of voters could each decide. */
    private static int majorityOf(int voters) {
        return voters / 2 + 1;
    }
}
