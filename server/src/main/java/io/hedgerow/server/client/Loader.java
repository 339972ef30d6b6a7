package io.hedgerow.server.client;

import io.hedgerow.server.etcd.BackupFile;
import io.hedgerow.server.proto.BeginLoadRequest;
import io.hedgerow.server.proto.BeginLoadResponse;
import io.hedgerow.server.proto.FinishLoadRequest;
import io.hedgerow.server.proto.FinishLoadResponse;
import io.hedgerow.server.proto.KeyValue;
import io.hedgerow.server.proto.LoadPartRequest;
import io.hedgerow.server.proto.LoadPartResponse;
import io.hedgerow.server.proto.Part;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.OptionalLong;

/** Fills a cluster that was never written to, keeping the source's revisions, versions and leases. */
public final class Loader {
    private static final long STEP_WITHOUT_CLOCK = 1L << 40;

    /** What a load brought. */
    public record Summary(long keys, long leases, long revision) {}

    private final Gateway target;
    private final long token;
    private final Part.Builder part = Part.newBuilder();
    private int partBytes;
    private long keys;
    private long leases;

    Loader(Gateway target) throws IOException {
        this.target = target;
        token = target.call(
                        "hedgerow/load/begin",
                        BeginLoadRequest.getDefaultInstance(),
                        BeginLoadResponse.getDefaultInstance())
                .getToken();
    }

    /**
     * Loads a file that {@code etcdctl snapshot save} took from Hedgerow. The revision moves forward, so that clients who
     * saw later ones than the file's find theirs compacted and read afresh.
     *
     * @param bump what to add to the revision; if empty, it moves as in {@code Hedgerow.restore}
     */
    public static Summary restore(Path file, Gateway target, OptionalLong bump) throws IOException {
        BackupFile.verify(file);
        Loader loader = new Loader(target);
        long revision = BackupFile.read(file, part -> {
            for (Part.Lease lease : part.getLeasesList()) loader.add(lease);
            for (KeyValue entry : part.getEntriesList()) loader.add(entry);
        });
        return loader.finish(bump.isPresent() ? revision + bump.getAsLong() : beyondAllSeen(revision));
    }

    /**
     * A fixed step would give two restores of one file the same revisions. No store writes every microsecond, so the time
     * since 1970 is beyond what the old cluster or an earlier restore reached. If the clock is behind, a long step must do.
     */
    private static long beyondAllSeen(long revision) {
        long now = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
        return now > revision ? now : revision + STEP_WITHOUT_CLOCK;
    }

    void add(Part.Lease lease) throws IOException {
        leases++;
        part.addLeases(lease);
        grew(lease.getSerializedSize());
    }

    void add(KeyValue entry) throws IOException {
        keys++;
        part.addEntries(entry);
        grew(entry.getSerializedSize());
    }

    private void grew(int bytes) throws IOException {
        partBytes += bytes;
        if (partBytes >= BackupFile.PART_BYTES) send();
    }

    private void send() throws IOException {
        target.call(
                "hedgerow/load/part",
                LoadPartRequest.newBuilder().setToken(token).setPart(part).build(),
                LoadPartResponse.getDefaultInstance());
        part.clear();
        partBytes = 0;
    }

    Summary finish(long revision) throws IOException {
        send();
        var request = FinishLoadRequest.newBuilder()
                .setToken(token)
                .setRevision(revision)
                .build();
        target.call("hedgerow/load/finish", request, FinishLoadResponse.getDefaultInstance());
        return new Summary(keys, leases, revision);
    }
}
