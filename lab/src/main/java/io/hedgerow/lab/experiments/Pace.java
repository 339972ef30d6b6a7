package io.hedgerow.lab.experiments;

import io.hedgerow.api.Protocol;
import io.hedgerow.lab.testbed.LoadHistory;
import io.hedgerow.lab.testbed.Setup;
import io.hedgerow.lab.testbed.Sites;
import io.hedgerow.planner.RoundTrips;
import java.time.Duration;

/**
 * How long a group needs before it is measured.
 *
 * @param settling light load at the start, while QuePaxa tries each member as leader
 * @param rampUp each new load, while the pipeline fills
 */
record Pace(Duration settling, Duration rampUp) {
    static final Pace LAN = new Pace(Duration.ofSeconds(5), LoadHistory.TICK);

    static final int NEAR_SUBMISSIONS = 40_000;
    static final int FAR_SUBMISSIONS = 5_000;
    static final int NEAR_MILLIS = 50;

    private static final int ROUND_TRIPS_FOR_EACH_LEADER = 25;
    private static final int ROUND_TRIPS_TO_FILL = 4;
    private static final int EPAXOS_SLOWNESS = 5;

    /** The most submissions a second that a simulation needs, for there to be several in each batch. */
    static int submissionRate(RoundTrips sites) {
        return Sites.meanMillis(sites) < NEAR_MILLIS ? NEAR_SUBMISSIONS : FAR_SUBMISSIONS;
    }

    static Pace of(Setup setup) {
        Duration roundTrip = Duration.ofNanos(Math.round(Sites.meanMillis(setup.sites()) * 1e6));
        int members = setup.sites().size();
        // Only QuePaxa tries each member as leader.
        int trying = setup.protocol() == Protocol.QUEPAXA ? ROUND_TRIPS_FOR_EACH_LEADER * members : 0;
        int filling = ROUND_TRIPS_TO_FILL * slowness(setup);
        return new Pace(
                LAN.settling.plus(roundTrip.multipliedBy(trying)), LAN.rampUp.plus(roundTrip.multipliedBy(filling)));
    }

    /** Lengthens a measurement until a batch more or less no longer decides whether the group kept up. */
    static Duration window(Setup setup, Duration standard) {
        return standard.multipliedBy(slowness(setup));
    }

    /** Rabia decides one batch at a time, so the members take turns. EPaxos applies conflicting batches in waves. */
    private static int slowness(Setup setup) {
        return switch (setup.protocol()) {
            case RABIA -> setup.sites().size();
            case EPAXOS -> EPAXOS_SLOWNESS;
            case QUEPAXA, MULTI_PAXOS, RAFT, MENCIUS -> 1;
        };
    }
}
