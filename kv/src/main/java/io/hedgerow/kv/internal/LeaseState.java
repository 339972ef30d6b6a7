package io.hedgerow.kv.internal;

import io.hedgerow.kv.internal.codec.Input;
import io.hedgerow.kv.internal.codec.Output;
import io.hedgerow.kv.model.Lease;

/**
 * A lease as the replicas agree on it. It holds no time of expiry, since they share no clock.
 *
 * @param renewal the number of the command that last granted or renewed it
 * @param ageMillis at least this much time has passed since
 */
public record LeaseState(Lease lease, long renewal, long ageMillis) {
    Output writeTo(Output out) {
        return out.lease(lease).number(renewal).number(ageMillis);
    }

    static LeaseState read(Input in) {
        return new LeaseState(in.lease(), in.number(), in.number());
    }
}
