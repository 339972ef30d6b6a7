package io.hedgerow.internal.node;

import io.hedgerow.internal.env.Disk;
import io.hedgerow.internal.env.Environment;
import io.hedgerow.internal.identity.Anchor;
import io.hedgerow.internal.identity.Fingerprint;
import io.hedgerow.internal.identity.Identity;
import io.hedgerow.internal.identity.Mark;
import io.hedgerow.internal.identity.PeerMarks;
import io.hedgerow.internal.settings.NodeSettings;
import java.io.IOException;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A witness's data directory as start-up finds it.
 *
 * <p>A witness that may have forgotten a grant could give the same epoch to the other half. Unlike a voter it has nothing
 * to recover, so it simply becomes a new witness under a new storage id. No epoch that named the old one asks the new.
 *
 * @param marks how far this witness has seen the others get, by storage id
 */
record WitnessState(Identity identity, GrantTable.Image table, Map<Long, Mark> marks) {
    private static final Logger LOG = LoggerFactory.getLogger(WitnessState.class);

    /** Checks whose directory it is before it changes anything, and counts the start. */
    static WitnessState open(NodeSettings settings, Environment environment) throws IOException {
        Disk disk = environment.disk();
        Identity saved = Identity.load(disk, settings.newestLevel());
        if (saved == null) return renew(Identity.fresh(settings.name(), environment.random()), settings, environment);
        saved.requireName(settings.name(), disk);
        saved.requireRole(true, disk);
        GrantTable.Image table = GrantTable.Image.load(disk, saved.storageId());
        boolean copied = saved.lineage().isDoubted() || saved.lineage().anchor().showsCopy(disk);
        if (table != null && !copied) return begin(saved, table, settings, environment);
        LOG.warn(
                "'{}' starts as a new witness, since {}",
                saved.name(),
                copied ? "its directory is a copy or has gone back" : "its table of grants is missing or damaged");
        return renew(saved, settings, environment);
    }

    /** The table names its witness, so a crash between the two files only leads here again. */
    static WitnessState renew(Identity former, NodeSettings settings, Environment environment) throws IOException {
        Identity identity = former.newWitness(environment.random());
        GrantTable.Image table = new GrantTable.Image(identity.storageId(), 0, Map.of());
        table.save(environment.disk());
        return begin(identity, table, settings, environment);
    }

    /** Saving the identity syncs the directory, and with it a table that the last run had only just put in place. */
    private static WitnessState begin(
            Identity found, GrantTable.Image table, NodeSettings settings, Environment environment) throws IOException {
        Disk disk = environment.disk();
        Identity identity = found.isRunning() ? found : found.withToken(Fingerprint.ofToken(settings.clusterToken()));
        Anchor anchor = Anchor.create(disk, environment.random());
        identity = identity.with(identity.lineage().restarted(table.syncs(), false, anchor, environment.random()));
        identity.save(disk);
        anchor.deleteOthers(disk);
        return new WitnessState(identity, table, PeerMarks.load(disk));
    }
}
