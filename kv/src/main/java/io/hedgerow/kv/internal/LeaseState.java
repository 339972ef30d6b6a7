package io.hedgerow.kv.internal;

import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.Lease;

/**
 * A lease as the replicas agree on it. It holds no time of expiry, since they share no clock.
 *
 * @param renewal the number of the command that last granted or renewed it
 * @param ageMillis at least this much time has passed since
 */
public record LeaseState(Lease lease, long renewal, long ageMillis, Tree<Bytes, Bytes> keys) {
    LeaseState withKeys(Tree<Bytes, Bytes> changed) {
        return new LeaseState(lease, renewal, ageMillis, changed);
    }
}
