package io.hedgerow.internal.node;

import io.hedgerow.api.FormatLevel;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.internal.node.Directory.Op;
import io.hedgerow.internal.node.Membership.Seat;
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
 */
final class LevelRaiser {
    private static final int MAX_OBJECTIONS = 8;

    private final int newest;
    private final IdentityKeeper identity;
    private final Catalog catalog;
    private final Mesh mesh;
    private final Doorkeeper doorkeeper;
    private List<String> objections = List.of();
    private int ordered;
    private volatile int shownLevel;
    private volatile int shownAttainable;

    LevelRaiser(int newest, IdentityKeeper identity, Catalog catalog, Mesh mesh, Doorkeeper doorkeeper) {
        this.doorkeeper = doorkeeper;
        this.newest = newest;
        this.identity = identity;
        this.catalog = catalog;
        this.mesh = mesh;
    }

    /** Both are 0 until the directory has been read. */
    void addGauges(MetricsSink metrics) {
        metrics.gauge("hedgerow.format.level", () -> shownLevel);
        metrics.gauge("hedgerow.format.level.attainable", () -> shownAttainable);
    }

    FormatLevel status() {
        int current = catalog.level();
        List<String> waitingFor = new ArrayList<>(objections);
        int attainable = objections.isEmpty() ? newest : current;
        for (Seat seat : others()) {
            Peer peer = mesh.peer(seat.storageId());
            boolean present = peer != null && peer.reachable;
            int offered = present ? Math.max(current, mesh.levelOf(seat.storageId())) : current;
            if (offered < newest)
                waitingFor.add("'" + seat.name() + "' " + (present ? "runs an older release" : "cannot be reached"));
            List<String> theirs =
                    peer != null && current < newest ? peer.hello.standing().objections() : List.of();
            waitingFor.addAll(theirs);
            attainable = Math.min(attainable, theirs.isEmpty() ? offered : current);
        }
        return new FormatLevel(current, attainable, newest, waitingFor, doorkeeper.mismatches());
    }

    /** Why this member would not pin a higher level: that would cut it off from the members named. */
    List<String> objections() {
        return objections;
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
    void tick() {
        updateObjections();
        if (catalog.isOpen()) {
            shownLevel = catalog.level();
            shownAttainable = shownLevel == newest ? newest : status().attainable();
        }
        int asked = ordered;
        for (Peer peer : mesh.peers())
            asked = Math.max(asked, peer.hello.offer().pinned());
        int wanted = objections.isEmpty() ? Math.max(asked, catalog.level()) : catalog.level();
        if (wanted > identity.current().level())
            identity.change(identity.current().pinnedTo(wanted), planted -> mesh.identityChanged());
    }

    /** The command that completes a raise, if every member has pinned a level that is not agreed yet. */
    @Nullable
    Encoder decision() {
        int pinned = identity.current().level();
        if (pinned <= catalog.level()) return null;
        for (Seat seat : others()) {
            Peer peer = mesh.peer(seat.storageId());
            if (peer == null || peer.hello.offer().pinned() < pinned) return null;
        }
        return Op.RAISE.begin().varint(pinned).varint(catalog.membership().version());
    }

    private void updateObjections() {
        List<String> now = identity.current().level() >= newest
                ? List.of()
                : doorkeeper.objections().stream().limit(MAX_OBJECTIONS).toList();
        if (now.equals(objections)) return;
        objections = now;
        mesh.identityChanged();
    }

    /** Retiring members count, since they still follow the directory's log. */
    private List<Seat> others() {
        Membership membership = catalog.membership();
        return Stream.concat(membership.seats().stream(), membership.retiring().stream())
                .filter(seat -> seat.isTaken() && seat.storageId() != mesh.self())
                .toList();
    }
}
