package io.hedgerow.internal.group;

import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.group.Calls.Call;

/**
 * The way on for replicas that differ. An operator chooses one member's state, and each replica that differs from it
 * takes a snapshot of that state in place of its own. Meanwhile it holds its prefix still, since a replica can jump
 * ahead to a snapshot and never back.
 */
final class Takeover {
    private final Replica replica;
    private long donor = Host.NOBODY;

    Takeover(Replica replica) {
        this.replica = replica;
    }

    /** Chooses this member's state, and ends the call once that choice is saved. */
    void choose(Call<Void> call, String member) {
        Peers peers = replica.peers();
        String self = peers.nameOf(replica.self());
        if (peers.named(member) == Host.NOBODY) {
            throw new RejectedException(Reason.NOT_FOUND, "there is no member '" + member + "'");
        }
        if (!member.equals(self)) throw refusal("this call has reached '" + self + "'; make it on '" + member + "'");
        call.when(() -> replica.isStopped() || (replica.isReplayed() && !replica.applier.isRestoring()), () -> {
            requireFitToPrevail(self);
            call.mayTakeEffect();
            long generation = replica.crossCheck.prevail();
            call.when(() -> isSaved(generation), () -> call.succeed(null));
        });
    }

    /** If not, this asks for a snapshot. */
    private boolean isSaved(long generation) {
        boolean saved = replica.snapshots.holdsGeneration(generation);
        if (!saved) replica.snapshots.renew();
        return saved;
    }

    /** Begins to take a member's state or, given {@link Host#NOBODY}, gives that up. */
    void follow(long member) {
        boolean able = replica.isReplayed()
                && replica.applier.canFreezeAt(replica.history().position());
        donor = able ? member : Host.NOBODY;
    }

    boolean isUnderWay() {
        return donor != Host.NOBODY;
    }

    long donor() {
        return donor;
    }

    /** Asks the donor for the start of a snapshot that is not behind this replica. */
    void request(int chunks) {
        long prefix = replica.history().prefix();
        long generation = replica.crossCheck.generationOf(donor);
        replica.send(
                donor,
                Message.STATE_REQUEST,
                out -> out.varint(prefix).varint(generation).varint(chunks));
    }

    /** A snapshot has taken the place of the state. If it was not the chosen one, the comparison will show that. */
    void installed() {
        if (isUnderWay()) replica.count("state.replaced");
        donor = Host.NOBODY;
    }

    private void requireFitToPrevail(String self) {
        String why = replica.whyStopped();
        if (why != null) throw new RejectedException(Reason.STOPPED, why);
        CrossCheck check = replica.crossCheck;
        Peers peers = replica.peers();
        if (check.standing() == Standing.OUTVOTED) {
            throw refusal("the state of '" + self + "' cannot be chosen: " + check.suspension());
        }
        if (peers.reachable().stream().noneMatch(check::differsFrom) && check.standing() == Standing.SOUND) {
            throw refusal("no member that '" + self + "' reaches is known to differ from it in " + replica);
        }
        // Out of its sight, a majority might agree on another state and be serving it.
        if (!replica.configuration()
                .voters()
                .isQuorum(voter -> voter == replica.self() || (peers.reachable(voter) && check.isCompared(voter)))) {
            throw refusal("'" + self + "' must reach a majority of the voters before its state can be chosen");
        }
    }

    private static RejectedException refusal(String why) {
        return new RejectedException(Reason.CONFLICT, why);
    }
}
