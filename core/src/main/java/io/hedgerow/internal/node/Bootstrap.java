package io.hedgerow.internal.node;

import io.hedgerow.internal.cluster.Founding;
import io.hedgerow.internal.cluster.HostedGroups;
import io.hedgerow.internal.directory.DirectoryView;
import io.hedgerow.internal.env.Disk;
import io.hedgerow.internal.identity.Identity;
import io.hedgerow.internal.identity.IdentityKeeper;
import io.hedgerow.internal.identity.Phase;
import io.hedgerow.internal.identity.Roster;
import io.hedgerow.internal.link.Hello;
import io.hedgerow.internal.link.Mesh;
import io.hedgerow.internal.shared.Meters;
import io.hedgerow.internal.storage.SnapshotFile;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes a node from its start to being ready. It carries out the steps that {@link Founding} decides on, starts the
 * groups once the node has a cluster, and waits for the directory to give it a seat. It belongs to the loop.
 */
final class Bootstrap {
    private static final Logger LOG = LoggerFactory.getLogger(Bootstrap.class);

    private final Founding founding;
    private final IdentityKeeper identity;
    private final DirectoryView directory;
    private final Mesh mesh;
    private final HostedGroups groups;
    private final Lifecycle lifecycle;
    private final Meters meters;

    Bootstrap(
            Founding founding,
            IdentityKeeper identity,
            DirectoryView directory,
            Mesh mesh,
            HostedGroups groups,
            Lifecycle lifecycle,
            Meters meters) {
        this.founding = founding;
        this.identity = identity;
        this.directory = directory;
        this.mesh = mesh;
        this.groups = groups;
        this.lifecycle = lifecycle;
        this.meters = meters;
    }

    void begin() {
        if (identity.current().isRunning()) startGroups(Map.of());
    }

    void tick() {
        founding.tick();
        advance();
    }

    /** Takes the next step of founding or joining. The others hear of a step only once it is on the disk. */
    void advance() {
        Identity current = identity.current();
        if (lifecycle.isStopping() || current.isRunning()) return;
        Identity next = founding.next(current, mesh.greetings(true), mesh.greetings(false));
        if (next.phase() == current.phase()) return;
        identity.change(next, disk -> save(next, disk), restored -> {
            if (lifecycle.isStopping()) return;
            if (next.phase() == Phase.RENOUNCED) meters.count("founding.renounced");
            if (next.isRunning()) startGroups(restored);
            mesh.identityChanged();
            advance();
        });
    }

    /** Why the node is not ready, or nothing if it is. */
    String whyNotReady() {
        if (lifecycle.isReady()) return "";
        String name = "'" + identity.current().name() + "' ";
        if (!identity.current().isRunning()) return name + "is waiting for " + founding.waitingFor();
        return name + (directory.isReplayed() ? "is waiting for a majority to admit it" : "is reading its log");
    }

    void checkReady() {
        if (!lifecycle.isReady() && directory.membership().seatOf(mesh.self()) != null) lifecycle.becomeReady();
    }

    /**
     * A sole founder on an empty disk founds a new cluster if no member of its first one calls in time. When such a
     * member calls later, the founder stops, so that two clusters do not serve under the same name.
     */
    void metForeignCluster(Hello other) {
        String name = identity.current().name();
        boolean alone = identity.current().roster().isSoleFounder(name)
                && directory.membership().seats().size() == 1;
        if (alone && other.roster().isSoleFounder(name) && !other.name().equals(name)) {
            lifecycle.stopForGood("it founded a cluster of its own, but '" + other.name() + "' at " + other.address()
                    + " lists it in " + other.roster().describeCluster()
                    + "; move its new data aside and have it join that one");
        }
    }

    /**
     * Runs on the file worker, and returns the snapshots with which a founder that was restored from a backup begins.
     * They are written before the identity, or a crash could leave a running member without the backup's state.
     */
    private static Map<Long, List<Long>> save(Identity next, Disk disk) throws IOException {
        Roster roster = next.roster();
        boolean restored = next.isRunning() && roster.seed() != 0 && roster.includes(next.storageId());
        if (restored) Backup.plant(disk, roster, next.storageId());
        next.save(disk);
        if (next.isRunning()) Backup.discardSeed(disk);
        return restored ? SnapshotFile.survey(disk) : Map.of();
    }

    private void startGroups(Map<Long, List<Long>> restoredSnapshots) {
        Identity self = identity.current();
        LOG.info("'{}' runs in {}", self.name(), self.roster().describeCluster());
        groups.start(self.roster(), restoredSnapshots, this::checkReady);
    }
}
