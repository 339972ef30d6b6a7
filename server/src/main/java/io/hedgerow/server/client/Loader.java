package io.hedgerow.server.client;

import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.server.etcd.BackupFile;
import io.hedgerow.server.proto.BeginLoadRequest;
import io.hedgerow.server.proto.BeginLoadResponse;
import io.hedgerow.server.proto.FinishLoadRequest;
import io.hedgerow.server.proto.FinishLoadResponse;
import io.hedgerow.server.proto.KeyValue;
import io.hedgerow.server.proto.LeaseLeasesRequest;
import io.hedgerow.server.proto.LeaseLeasesResponse;
import io.hedgerow.server.proto.LeaseStatus;
import io.hedgerow.server.proto.LeaseTimeToLiveRequest;
import io.hedgerow.server.proto.LeaseTimeToLiveResponse;
import io.hedgerow.server.proto.LoadPartRequest;
import io.hedgerow.server.proto.LoadPartResponse;
import io.hedgerow.server.proto.Part;
import io.hedgerow.server.proto.RangeResponse;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** Fills a cluster that was never written to, keeping the source's revisions, versions and leases. */
public final class Loader {
    private static final int PAGE_KEYS = 500;

    /** What a load brought. */
    public record Summary(long keys, long leases, long revision) {}

    private final Gateway target;
    private final long token;
    private final Set<Long> leases = new HashSet<>();
    private final Part.Builder part = Part.newBuilder();
    private int partBytes;
    private long keys;

    private Loader(Gateway target) throws IOException {
        this.target = target;
        token = target.call(
                        "hedgerow/load/begin",
                        BeginLoadRequest.getDefaultInstance(),
                        BeginLoadResponse.getDefaultInstance())
                .getToken();
    }

    /**
     * Loads a file that {@code etcdctl snapshot save} took from Hedgerow.
     *
     * @param bump added to the revision, so that clients who saw later ones find theirs compacted and start afresh
     */
    public static Summary restore(Path file, Gateway target, long bump) throws IOException {
        BackupFile.verify(file);
        Loader loader = new Loader(target);
        long revision = BackupFile.read(file, part -> {
            for (Part.Lease lease : part.getLeasesList()) loader.add(lease);
            for (KeyValue entry : part.getEntriesList()) loader.add(entry);
        });
        return loader.finish(revision + bump);
    }

    /** Copies a running etcd as it was when this began. */
    public static Summary copy(Gateway source, Gateway target) throws IOException {
        Keys from = new Keys(source);
        RangeResponse page = from.get(KeyRange.ALL, 0, PAGE_KEYS);
        long revision = page.getHeader().getRevision();
        Loader loader = new Loader(target);
        var listed = source.call(
                "lease/leases", LeaseLeasesRequest.getDefaultInstance(), LeaseLeasesResponse.getDefaultInstance());
        for (LeaseStatus lease : listed.getLeasesList()) loader.copyLease(source, lease.getID());
        while (true) {
            for (KeyValue entry : page.getKvsList()) {
                loader.copyLease(source, entry.getLease());
                loader.add(entry);
            }
            if (!page.getMore()) return loader.finish(revision);
            Bytes last =
                    Bytes.copyOf(page.getKvs(page.getKvsCount() - 1).getKey().toByteArray());
            page = from.get(KeyRange.ALL.after(last), revision, PAGE_KEYS);
        }
    }

    private void copyLease(Gateway source, long id) throws IOException {
        if (id == 0 || leases.contains(id)) return;
        var request = LeaseTimeToLiveRequest.newBuilder().setID(id).build();
        long seconds = source.call("lease/timetolive", request, LeaseTimeToLiveResponse.getDefaultInstance())
                .getGrantedTTL();
        // A lease that has ended since the copied revision gets the shortest life, so its keys go here too.
        add(Part.Lease.newBuilder()
                .setId(id)
                .setMillis(Math.max(1, TimeUnit.SECONDS.toMillis(seconds)))
                .build());
    }

    private void add(Part.Lease lease) throws IOException {
        leases.add(lease.getId());
        part.addLeases(lease);
        grew(lease.getSerializedSize());
    }

    private void add(KeyValue entry) throws IOException {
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

    private Summary finish(long revision) throws IOException {
        send();
        var request = FinishLoadRequest.newBuilder()
                .setToken(token)
                .setRevision(revision)
                .build();
        target.call("hedgerow/load/finish", request, FinishLoadResponse.getDefaultInstance());
        return new Summary(keys, leases.size(), revision);
    }
}
