package io.hedgerow.internal.quorum;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.LongPredicate;

/**
 * The quorums of a fixed list of voters: every set of a given size, and every set that contains the half which a witness
 * has granted, if it has. Immutable.
 */
public final class Quorums {
    private final long[] voters;
    private final int size;
    /** The indexes of the granted half; none without a grant. */
    private final int[] half;

    /** Majorities. */
    public Quorums(List<Long> voters) {
        this(voters, majorityOf(voters.size()), List.of());
    }

    /** {@code half} must be empty or {@linkplain #isHalf a half}. */
    public Quorums(List<Long> voters, int size, List<Long> half) {
        if (!half.isEmpty() && !isHalf(voters, half))
            throw new IllegalArgumentException(half + " is not half of the voters " + voters);
        this.voters = voters.stream().mapToLong(Long::longValue).toArray();
        this.size = size;
        this.half = half.stream().mapToInt(voters::indexOf).toArray();
    }

    /** Exactly half is too few: the two halves of an even number of voters could each decide. */
    public static int majorityOf(int voters) {
        return voters / 2 + 1;
    }

    /** Whether these are exactly half of the voters. Only such a set meets every majority. */
    public static boolean isHalf(List<Long> voters, List<Long> some) {
        return 2 * some.size() == voters.size() && count(voters, some::contains) == some.size();
    }

    /** Whether those of these voters that pass the test form a majority of them. */
    public static boolean isQuorum(List<Long> voters, LongPredicate agrees) {
        return count(voters, agrees) >= majorityOf(voters.size());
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
        if (count >= size) return true;
        for (int index : half) {
            if (!agrees.test(voters[index])) return false;
        }
        return half.length > 0;
    }

    /** Whether the voters at these {@linkplain #indexOf indexes} form a quorum. */
    boolean isQuorum(BitSet indexes) {
        if (indexes.cardinality() >= size) return true;
        for (int index : half) {
            if (!indexes.get(index)) return false;
        }
        return half.length > 0;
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
        long byHalf = half.length == 0 ? Long.MIN_VALUE : Long.MAX_VALUE;
        for (int index : half) byHalf = Math.min(byHalf, reached[index]);
        return Math.max(ascending[voters.length - size], byHalf);
    }

    /** A member's index in the list of voters, or -1 if it has no vote. */
    public int indexOf(long member) {
        for (int i = 0; i < voters.length; i++) {
            if (voters[i] == member) return i;
        }
        return -1;
    }

    private static int count(List<Long> voters, LongPredicate agrees) {
        int count = 0;
        for (long voter : voters) {
            if (agrees.test(voter)) count++;
        }
        return count;
    }
}
