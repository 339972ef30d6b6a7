package io.hedgerow.internal.cluster;

import io.hedgerow.internal.directory.Directory;
import io.hedgerow.internal.directory.DirectoryView;
import io.hedgerow.internal.directory.Membership;
import io.hedgerow.internal.link.Mesh;
import io.hedgerow.internal.link.Peer;
import io.hedgerow.internal.shared.Topic;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.Levels;
import org.jspecify.annotations.Nullable;

/**
 * Tells the witness who the members are, since it has no replica of the directory. That is how it learns of its own seat,
 * and whom to dial and let in. For the same reason, this member records the witness's new address when it asks. It belongs
 * to the loop.
 */
public final class WitnessBriefing {
    /** A briefing is not acknowledged, so it is repeated this often. */
    private static final int TICKS_PER_REPEAT = 25;

    private final Mesh mesh;
    private final DirectoryView directory;
    private @Nullable Peer briefed;
    private @Nullable Membership told;
    private int ticks;

    public WitnessBriefing(Mesh mesh, DirectoryView directory, HostedGroups groups) {
        this.mesh = mesh;
        this.directory = directory;
        mesh.listen(Topic.WITNESS, (from, in) -> move(from, groups));
    }

    public void tick() {
        Membership membership = directory.membership();
        Membership.Seat seat = membership.witness();
        Peer witness = seat == null ? null : mesh.peers().peer(seat.storageId());
        if (witness == null || !witness.isReachable()) return;
        if (++ticks < TICKS_PER_REPEAT && witness.equals(briefed) && membership.equals(told)) return;
        ticks = 0;
        briefed = witness;
        told = membership;
        mesh.sendToNode(witness.storageId(), Topic.WITNESS, out -> membership.write(out, Levels.SECOND));
    }

    /** The witness asks again until a briefing shows the address, so the outcome does not matter here. */
    private void move(long member, HostedGroups groups) {
        Membership.Seat seat = directory.membership().witness();
        Peer witness = mesh.peers().peer(member);
        if (!directory.isReplayed() || seat == null || seat.storageId() != member || witness == null) return;
        if (seat.address().equals(witness.address())) return;
        Encoder command = Directory.Op.MOVE.begin().string(seat.name()).string(witness.address());
        groups.directory().submit(command.toByteArray());
    }
}
