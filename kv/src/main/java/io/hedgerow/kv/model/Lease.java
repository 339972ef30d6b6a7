package io.hedgerow.kv.model;

import java.time.Duration;
import java.util.List;

/**
 * A promise to keep some keys for a time, counted from when the grant or the latest renewal was requested.
 *
 * @param id never zero
 */
public record Lease(long id, Duration timeToLive) {
    /**
     * A lease as one member sees it.
     *
     * @param remaining an estimate, which may be a minute too long on a member that was just restarted or cut off
     */
    public record Status(Lease lease, Duration remaining, List<Bytes> keys) {}
}
