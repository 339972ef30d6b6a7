package io.hedgerow.server.client;

import io.hedgerow.server.proto.AuthState;
import io.hedgerow.server.proto.BeginLoadRequest;
import io.hedgerow.server.proto.BeginLoadResponse;
import io.hedgerow.server.proto.FinishLoadRequest;
import io.hedgerow.server.proto.FinishLoadResponse;
import io.hedgerow.server.proto.KeyValue;
import io.hedgerow.server.proto.LoadPartRequest;
import io.hedgerow.server.proto.LoadPartResponse;
import io.hedgerow.server.proto.Part;
import io.hedgerow.server.snapshot.SavedStore;
import java.io.IOException;

/** Fills a cluster that was never written to, keeping the source's revisions, versions, leases, users and roles. */
public final class Loader implements SavedStore.Sink {
    /** A part is no larger, so that it fits in a request unless one key alone does not. */
    public static final int PART_BYTES = 256 * 1024;

    /** What a load brought, or a file holds. */
    public record Summary(long keys, long leases, long revision, int users, int roles, boolean authEnabled) {}

    private final Gateway target;
    private final long token;
    private final Part.Builder part = Part.newBuilder();
    private final Tally tally = new Tally();
    private int partBytes;

    Loader(Gateway target) throws IOException {
        this.target = target;
        token = target.call(
                        "hedgerow/load/begin",
                        BeginLoadRequest.getDefaultInstance(),
                        BeginLoadResponse.getDefaultInstance())
                .getToken();
    }

    @Override
    public void add(Part.Lease lease) throws IOException {
        makeRoom(lease.getSerializedSize());
        part.addLeases(lease);
        tally.add(lease);
    }

    @Override
    public void add(KeyValue entry) throws IOException {
        makeRoom(entry.getSerializedSize());
        part.addEntries(entry);
        tally.add(entry);
    }

    private void makeRoom(int bytes) throws IOException {
        if (partBytes > 0 && partBytes + bytes > PART_BYTES) send();
        partBytes += bytes;
    }

    private void send() throws IOException {
        var request = LoadPartRequest.newBuilder().setToken(token).setPart(part).build();
        try {
            target.call("hedgerow/load/part", request, LoadPartResponse.getDefaultInstance());
        } catch (RefusedException refusal) {
            throw withRemedy(refusal);
        }
        part.clear();
        partBytes = 0;
    }

    /** The source may have had higher limits than the target. */
    private IOException withRemedy(RefusedException refusal) {
        String flag;
        if (refusal.says("database space exceeded")) flag = "--quota-backend-bytes, or more room on its disks";
        else if (refusal.says("larger than max") || refusal.says("is too large"))
            flag = "--max-request-bytes, for a write of " + partBytes + " bytes";
        else return refusal;
        return new IOException(
                refusal.getMessage() + ". Restart the new cluster with a larger " + flag + ", and run this again",
                refusal);
    }

    /** Opens the cluster. It keeps its own users and roles unless the source has any. */
    Summary finish(long revision, AuthState auth) throws IOException {
        send();
        var request = FinishLoadRequest.newBuilder().setToken(token).setRevision(revision);
        if (AuthChecks.anyIn(auth)) request.setAuth(auth);
        target.call("hedgerow/load/finish", request.build(), FinishLoadResponse.getDefaultInstance());
        return tally.summary(revision, auth);
    }
}
