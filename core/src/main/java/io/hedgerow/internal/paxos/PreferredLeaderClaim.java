package io.hedgerow.internal.paxos;

import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.paxos.Message.TakeOver;

/**
 * Brings the lead back to the preferred voter, so that many groups spread their leaders again when a member returns.
 * It needs no timer, since who leads an idle group does not matter.
 */
final class PreferredLeaderClaim {
    private static final int MAX_DOUBLINGS = 6;
    private static final int SLOTS_BEHIND = 16;

    private final Host<Message> host;
    private long dueAt = Host.NEVER;
    private int made;

    PreferredLeaderClaim(Host<Message> host) {
        this.host = host;
    }

    /** Takes note that this member has accepted a value of another leader. */
    void onAccepted(long chosenThrough) {
        if (host.preferredLeader() != host.self() || chosenThrough > host.prefix() + SLOTS_BEHIND) {
            dueAt = Host.NEVER;
        } else if (dueAt == Host.NEVER) {
            // The wait doubles with each claim, because members with bad links between them may each believe themselves
            // preferred.
            dueAt = host.now() + ((2 * host.tuning().electionTimeoutNanos()) << Math.min(made, MAX_DOUBLINGS));
        } else if (host.now() >= dueAt) {
            dueAt = Host.NEVER;
            made++;
            host.count("paxos.claim");
            host.sendWhenDurable(host.self(), new TakeOver()); // A member whose disk hangs thus claims nothing.
        }
    }

    void onElected() {
        dueAt = Host.NEVER;
    }
}
