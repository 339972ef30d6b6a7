package io.hedgerow.internal.paxos;

import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.paxos.Message.TakeOver;

/**
 * Brings the lead back to the preferred voter, so that many groups spread their leaders again when a member returns.
 * It needs no timer, since who leads an idle group does not matter.
 */
final class Claim {
    private static final int MAX_DOUBLINGS = 6;
    private static final int SLOTS_BEHIND = 16;

    private final Host<Message> host;
    private long dueAt = Host.NEVER;
    private int made;

    Claim(Host<Message> host) {
        this.host = host;
    }

    /** Takes note that this member has accepted a value of another leader. */
    void onAccepted(long chosenThrough) {
        if (host.preferredLeader() != host.self() || chosenThrough > host.prefix() + SLOTS_BEHIND) {
            dueAt = Host.NEVER;
        } else if (dueAt == Host.NEVER) {
            // Ever longer, since members that see each other badly may each believe themselves preferred.
            dueAt = host.now() + ((2 * host.tuning().electionTimeoutNanos()) << Math.min(made, MAX_DOUBLINGS));
        } else if (host.now() >= dueAt) {
            dueAt = Host.NEVER;
            made++;
            host.count("paxos.claim");
            host.sendWhenDurable(host.self(), new TakeOver()); // so a member whose disk hangs claims nothing
        }
    }

    void onElected() {
        dueAt = Host.NEVER;
    }
}
