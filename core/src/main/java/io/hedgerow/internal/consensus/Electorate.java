package io.hedgerow.internal.consensus;

import io.hedgerow.internal.quorum.Quorums;
import io.hedgerow.internal.quorum.Tally;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.function.LongPredicate;

/** One member's view of a fixed set of voters: who can be reached, and how long to wait for them. */
public final class Electorate<M> {
    /** How many {@linkplain #retryNanos retries} make up the {@linkplain #timeoutNanos timeout}. */
    public static final int RETRIES_PER_TIMEOUT = 4;

    private static final long MIN_BACK_OFF_NANOS = TimeUnit.MILLISECONDS.toNanos(10);
    private static final int MAX_DOUBLINGS = 10;

    private final Host<M> host;
    private final Quorums quorums;
    private final Quorums commitQuorums;
    private final Quorums majorities;
    private final long[] voters;
    private final long[] others;

    public Electorate(Host<M> host, Voters voters) {
        this.host = host;
        this.quorums = voters.recoveryQuorums(host.grantedHalf());
        boolean allAlike = voters.commitQuorum() == 0;
        this.commitQuorums = allAlike ? quorums : voters.commitQuorums(host.grantedHalf());
        this.majorities = allAlike ? quorums : voters.majorities(host.grantedHalf());
        this.voters = voters.members().stream().mapToLong(Long::longValue).toArray();
        this.others = Arrays.stream(this.voters).filter(id -> id != host.self()).toArray();
    }

    public int size() {
        return voters.length;
    }

    /** The quorums that are safe for any purpose. Unless the group has a commit quorum, the other two kinds are the same. */
    public Quorums quorums() {
        return quorums;
    }

    /** See {@link Voters#commitQuorums}. */
    public Quorums commitQuorums() {
        return commitQuorums;
    }

    /** See {@link Voters#majorities}. */
    public Quorums majorities() {
        return majorities;
    }

    /** An empty count of these voters' answers. */
    public Tally newTally() {
        return new Tally(quorums);
    }

    public boolean isQuorumReachable() {
        return quorums.isQuorum(host::reachable);
    }

    /** A member's index among the voters, or -1. */
    public int indexOf(long member) {
        return quorums.indexOf(member);
    }

    public boolean isVoter(long member) {
        return indexOf(member) >= 0;
    }

    /** The voters but this member. Callers must not change the array. */
    public long[] others() {
        return others;
    }

    public void sendToOthers(M message) {
        for (long other : others) host.send(other, message);
    }

    /** The first voter that passes the test, going round from the one after {@code member}; or {@link Host#NOBODY}. */
    public long nextAfter(long member, LongPredicate test) {
        int start = indexOf(member) + 1;
        for (int i = 0; i < voters.length; i++) {
            long voter = voters[(start + i) % voters.length];
            if (test.test(voter)) return voter;
        }
        return Host.NOBODY;
    }

    /** The longest round trip to a voter that can be reached. */
    public long roundTripNanos() {
        long longest = 0;
        for (long other : others) {
            if (host.reachable(other)) longest = Math.max(longest, host.roundTrip(other));
        }
        return longest;
    }

    /** How long to wait for a voter before acting without it. */
    public long timeoutNanos() {
        return Math.max(host.tuning().electionTimeoutNanos(), 2 * RETRIES_PER_TIMEOUT * roundTripNanos());
    }

    /** How long to wait for an answer before asking again. */
    public long retryNanos() {
        return timeoutNanos() / RETRIES_PER_TIMEOUT;
    }

    /** A random pause of two to four round trips, doubled for each attempt that failed, up to four timeouts. */
    public long backOffNanos(int failures) {
        return backOffNanos(failures, 0);
    }

    /** The same, but it may grow to {@code reachNanos} even if four timeouts are less. */
    public long backOffNanos(int failures, long reachNanos) {
        long first = Math.max(MIN_BACK_OFF_NANOS, 2 * roundTripNanos());
        long least = Math.min(first << Math.min(failures, MAX_DOUBLINGS), Math.max(2 * timeoutNanos(), reachNanos / 2));
        return least + host.random().nextLong(least);
    }
}
