package io.hedgerow.lab.experiments;

import io.hedgerow.lab.testbed.LoadHistory;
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

    /** The most submissions a second that a simulation needs, for there to be several in each batch. */
    static int submissionRate(RoundTrips sites) {
        return Sites.meanMillis(sites) < NEAR_MILLIS ? NEAR_SUBMISSIONS : FAR_SUBMISSIONS;
    }

    static Pace of(RoundTrips sites) {
        Duration roundTrip = Duration.ofNanos(Math.round(Sites.meanMillis(sites) * 1e6));
        return new Pace(
                LAN.settling.plus(roundTrip.multipliedBy((long) ROUND_TRIPS_FOR_EACH_LEADER * sites.size())),
                LAN.rampUp.plus(roundTrip.multipliedBy(ROUND_TRIPS_TO_FILL)));
    }
}
