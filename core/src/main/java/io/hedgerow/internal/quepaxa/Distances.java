package io.hedgerow.internal.quepaxa;

import io.hedgerow.internal.consensus.Host;
import java.util.concurrent.TimeUnit;

/** What the links' round trips say to this replica. They are measured apart from queues, so overload does not show here. */
final class Distances {
    private static final long REFRESH_NANOS = TimeUnit.MILLISECONDS.toNanos(30);

    /** Less than this is within the jitter of a healthy process. */
    private static final long NOTICEABLE_NANOS = TimeUnit.MILLISECONDS.toNanos(30);

    /** A longer round trip becomes the usual one at a millisecond for each so many that pass. */
    private static final int HABITUATION = 50;

    private final Host<Message> host;
    private final VoterOrder voters;
    private final long[] usualTrips;
    private long quorumTrip;
    private long tripWithoutLeader;
    private long hopedTripWithoutLeader;
    private boolean leaderReceded;
    private long refreshedAt;
    private long expiresAt;

    Distances(Host<Message> host, VoterOrder voters) {
        this.host = host;
        this.voters = voters;
        usualTrips = new long[voters.size()];
    }

    void onNewTerm() {
        expiresAt = 0;
    }

    /** The round trip to the nearest quorum, or 0 if unknown. */
    long quorumTrip() {
        refresh();
        return quorumTrip;
    }

    /** The same without the delays that links have met lately. */
    long usualQuorumTrip() {
        refresh();
        return usualQuorumTripWithout(Host.NOBODY);
    }

    /** The round trip to the nearest quorum if the leader stays silent. */
    long tripWithoutLeader() {
        refresh();
        return tripWithoutLeader;
    }

    /**
     * The same without the delays that links have met lately, unless all of them have. An attack that has just moved on
     * to the leader still shows in the round trips of its earlier victims.
     */
    long hopedTripWithoutLeader() {
        refresh();
        return hopedTripWithoutLeader;
    }

    /** Whether the way to the leader has lately grown much longer, and is now far longer than that to a quorum without it. */
    boolean hasLeaderReceded() {
        refresh();
        return leaderReceded;
    }

    private void refresh() {
        long now = host.now();
        if (now < expiresAt) return;
        long leader = voters.expectedLeader();
        quorumTrip = voters.quorumRoundTripWithout(Host.NOBODY, host::roundTrip);
        tripWithoutLeader = voters.quorumRoundTripWithout(leader, host::roundTrip);
        leaderReceded = false;
        boolean allReceded = true;
        for (long member : voters.others()) {
            int index = voters.indexOf(member);
            long trip = host.roundTrip(member);
            long usual = usualTrips[index];
            usualTrips[index] = usual == 0 ? trip : Math.min(trip, usual + (now - refreshedAt) / HABITUATION);
            boolean receded = isFarLonger(trip, usualTrips[index]);
            if (member == leader && tripWithoutLeader != 0)
                leaderReceded = receded && isFarLonger(trip, tripWithoutLeader);
            if (host.reachable(member)) allReceded &= receded;
        }
        hopedTripWithoutLeader = allReceded ? tripWithoutLeader : usualQuorumTripWithout(leader);
        refreshedAt = now;
        expiresAt = now + REFRESH_NANOS;
    }

    private long usualQuorumTripWithout(long silent) {
        return voters.quorumRoundTripWithout(silent, member -> usualTrips[voters.indexOf(member)]);
    }

    private static boolean isFarLonger(long trip, long other) {
        return trip > other + other / 2 + NOTICEABLE_NANOS;
    }
}
