package io.hedgerow.server.client;

import io.hedgerow.server.proto.AuthState;
import io.hedgerow.server.snapshot.SavedStore;
import io.hedgerow.server.snapshot.SnapshotFile;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.OptionalLong;
import java.util.function.Consumer;

/**
 * Copies a file that {@code etcdctl snapshot save} took from etcd or Hedgerow into a new cluster.
 *
 * @param warnings takes sentences on what is unusual about the file
 */
public record FileImport(Path file, boolean dropUsers, boolean allowNoChecksum, Consumer<String> warnings) {
    private static final long STEP_WITHOUT_CLOCK = 1L << 40;

    /** Takes all of the file, and heeds no warning. */
    public FileImport(Path file) {
        this(file, false, false, warning -> {});
    }

    /**
     * The revision moves forward, so that clients who saw later ones than the file's find theirs compacted and read afresh.
     *
     * @param bump what to add to the revision; if empty, it moves as in {@code Hedgerow.restore}
     */
    public Loader.Summary into(Gateway target, OptionalLong bump) throws IOException {
        return SnapshotFile.read(file, allowNoChecksum, saved -> {
            saved.warnings().forEach(warnings);
            AuthState auth = authOf(saved);
            AuthChecks.requireFit(auth, target);
            Loader loader = new Loader(target);
            saved.copyTo(loader);
            long revision = saved.revision();
            return loader.finish(bump.isPresent() ? revision + bump.getAsLong() : beyondAllSeen(revision), auth);
        });
    }

    /** Reads all of the file as a load would, and sends nothing. */
    public Loader.Summary verify() throws IOException {
        return SnapshotFile.read(file, allowNoChecksum, saved -> {
            saved.warnings().forEach(warnings);
            Tally tally = new Tally();
            saved.copyTo(tally);
            return tally.summary(saved.revision(), authOf(saved));
        });
    }

    private AuthState authOf(SavedStore saved) throws IOException {
        return dropUsers ? AuthState.getDefaultInstance() : AuthChecks.checked(saved.auth());
    }

    /**
     * A fixed step would give two restores of one file the same revisions. No store writes every microsecond, so the time
     * since 1970 is beyond what the old cluster or an earlier restore reached. If the clock is behind, a long step must do.
     */
    private static long beyondAllSeen(long revision) {
        long now = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
        return now > revision ? now : revision + STEP_WITHOUT_CLOCK;
    }
}
