package io.hedgerow.lab.load;

/**
 * What a {@link Benchmark} saw at one level of load. The names, in snake case, are those of the printed JSON.
 *
 * @param errors commands that ended unacknowledged, those of the warm-up included
 * @param cores processor time over elapsed time, of this process and its children
 * @param jitMs compiler time within the window; much of it means that the warm-up was too short
 * @param stealMs processor time that a hypervisor gave to others; 0 where the system does not tell
 * @param leaderKept whether the member that took the commands led when the window ended
 * @param sent every command submitted to this cluster so far
 * @param allApplied whether every replica then applied as many commands as were acknowledged, and no more than were sent
 */
public record Measurement(
        int outstanding,
        int bytes,
        long opsPerS,
        double meanMs,
        double p50Ms,
        double p99Ms,
        double maxMs,
        long errors,
        double cores,
        long gcMs,
        long jitMs,
        long stealMs,
        boolean leaderKept,
        long sent,
        boolean allApplied) {}
