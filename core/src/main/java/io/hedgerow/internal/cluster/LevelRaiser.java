package io.hedgerow.internal.cluster;

import io.hedgerow.api.FormatLevel;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.internal.directory.Directory.Op;
import io.hedgerow.internal.directory.DirectoryView;
import io.hedgerow.internal.directory.Membership;
import io.hedgerow.internal.directory.Membership.Seat;
import io.hedgerow.internal.identity.IdentityKeeper;
import io.hedgerow.internal.link.CertificateGuard;
import io.hedgerow.internal.link.Mesh;
import io.hedgerow.internal.link.Peer;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.spi.MetricsSink;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Raises the cluster's format level in two steps, so that no member can be downgraded between its offer and the decision.
 *
 * <ol>
 *   <li>At an operator's word, once every member offers the level, one member <i>pins</i> it: it saves its identity in a
 *       version that older releases refuse. Its greetings say so, and every member that hears them does the same.
 *   <li>Any member that sees every other pinned logs the decision, so the raise outlives the member that began it.
 * </ol>
 *
 * It belongs to the loop.
 */
public final class LevelRaiser {
    private static final int MAX_OBJECTIONS = 8;

    private final int newest;
    private final IdentityKeeper identity;
    private final DirectoryView directory;
    private final Mesh mesh;
    private final CertificateGuard certificates;

    /** Why this member would not pin a higher level: that would cut it off from the members named. */
    private List<String> objections = List.of();

    private int ordered;
    private volatile int shownLevel;
    private volatile int shownAttainable;

    public LevelRaiser(
            int newest, IdentityKeeper identity, DirectoryView directory, Mesh mesh, CertificateGuard certificates) {
        this.certificates = certificates;
        this.newest = newest;
        this.identity = identity;
        this.directory = directory;
        this.mesh = mesh;
    }

    /** Both are 0 until the directory has been read. */
    public void addGauges(MetricsSink metrics) {
        metrics.gauge("hedgerow.format.level", () -> shownLevel);
        metrics.gauge("hedgerow.format.level.attainable", () -> shownAttainable);
    }

    FormatLevel status() {
        int current = directory.level();
        List<String> waitingFor = new ArrayList<>(objections);
        int attainable = objections.isEmpty() ? newest : current;
        for (Seat seat : others()) {
            Peer peer = mesh.peers().peer(seat.storageId());
            boolean present = peer != null && peer.isReachable();
            int offered = present ? Math.max(current, mesh.peers().levelOf(seat.storageId())) : current;
            if (offered < newest)
                waitingFor.add("'" + seat.name() + "' " + (present ? "runs an older release" : "cannot be reached"));
            List<String> theirs =
                    peer != null && current < newest ? peer.hello().standing().objections() : List.of();
            waitingFor.addAll(theirs);
            attainable = Math.min(attainable, theirs.isEmpty() ? offered : current);
        }
        return new FormatLevel(current, attainable, newest, waitingFor, certificates.mismatches());
    }

    /** Begins a raise, unless the cluster is at the newest level, and returns the level to wait for. */
    int begin() {
        updateObjections();
        FormatLevel status = status();
        if (!status.canBeRaised() && !status.waitingFor().isEmpty()) {
            throw new RejectedException(
                    Reason.CONFLICT,
                    "the format level cannot be raised until every member is up and upgraded, or removed, and accepts the others: "
                            + String.join(", ", status.waitingFor()));
        }
        ordered = status.attainable();
        tick();
        return ordered;
    }

    /** Pins the highest level that the operator, the directory or another member has asked for. */
    public void tick() {
        if (shownLevel == newest && identity.current().level() == newest && objections.isEmpty()) return;
        updateObjections();
        if (directory.isReplayed()) {
            shownLevel = directory.level();
            shownAttainable = shownLevel == newest ? newest : status().attainable();
        }
        int asked = ordered;
        for (Peer peer : mesh.peers().all())
            asked = Math.max(asked, peer.hello().offer().pinned());
        int wanted = objections.isEmpty() ? Math.max(asked, directory.level()) : directory.level();
        if (wanted > identity.current().level())
            identity.change(identity.current().pinnedTo(wanted), mesh::identityChanged);
    }

    /** The command that completes a raise, if every member has pinned a level that is not agreed yet. */
    @Nullable
    Encoder decision() {
        int pinned = identity.current().level();
        if (pinned <= directory.level()) return null;
        for (Seat seat : others()) {
            Peer peer = mesh.peers().peer(seat.storageId());
            if (peer == null || peer.hello().offer().pinned() < pinned) return null;
        }
        return Op.RAISE.begin().varint(pinned).varint(directory.membership().version());
    }

    private void updateObjections() {
        List<String> now = identity.current().level() >= newest
                ? List.of()
                : certificates.objections().stream().limit(MAX_OBJECTIONS).toList();
        if (now.equals(objections)) return;
        objections = now;
        mesh.announceObjections(now);
    }

    /** Retiring members count, since they still follow the directory's log. */
    private List<Seat> others() {
        Membership membership = directory.membership();
        return Stream.concat(membership.seats().stream(), membership.retiring().stream())
                .filter(seat -> seat.isTaken() && seat.storageId() != mesh.self())
                .toList();
    }
}
