package io.hedgerow.server.client;

import io.hedgerow.server.proto.AuthState;
import io.hedgerow.server.proto.KeyValue;
import io.hedgerow.server.proto.Part;
import io.hedgerow.server.snapshot.SavedStore;

/** Counts keys and leases. */
final class Tally implements SavedStore.Sink {
    private long keys;
    private long leases;

    @Override
    public void add(Part.Lease lease) {
        leases++;
    }

    @Override
    public void add(KeyValue entry) {
        keys++;
    }

    Loader.Summary summary(long revision, AuthState auth) {
        return new Loader.Summary(
                keys, leases, revision, auth.getUsersCount(), auth.getRolesCount(), auth.getEnabled());
    }
}
