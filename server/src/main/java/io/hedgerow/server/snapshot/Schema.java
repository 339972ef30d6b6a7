package io.hedgerow.server.snapshot;

import java.nio.ByteBuffer;
import java.util.List;

/** What etcd keeps in the buckets of its database. Here numbers are big-endian, so that they sort. */
final class Schema {
    /** Each version of each key, as a {@code KeyValue} under its {@link Revision}. */
    static final String KEYS = "key";

    /** Each {@code StoredLease}, under its id. */
    static final String LEASES = "lease";

    /** Each {@code User}, under its name. */
    static final String USERS = "authUsers";

    /** Each {@code Role}, under its name. */
    static final String ROLES = "authRoles";

    static final String AUTH = "auth";
    static final String AUTH_ENABLED = "authEnabled";
    static final String AUTH_REVISION = "authRevision";

    static final String META = "meta";
    static final String FINISHED_COMPACTION = "finishedCompactRev";
    static final String SCHEDULED_COMPACTION = "scheduledCompactRev";

    /** These describe the cluster that a file came from, which a restore replaces. */
    static final List<String> OF_THE_CLUSTER = List.of("alarm", "cluster", "members", "members_removed");

    private Schema() {}

    static byte[] number(long number) {
        return ByteBuffer.allocate(Long.BYTES).putLong(number).array();
    }

    /**
     * The key of a change.
     *
     * @param main the revision as clients know it
     * @param sub the change's place within that
     */
    record Revision(long main, long sub, boolean isDeletion) {
        private static final int BYTES = 2 * Long.BYTES + 1;
        private static final byte SEPARATOR = '_';
        private static final byte DELETION = 't';

        byte[] encode() {
            ByteBuffer key = ByteBuffer.allocate(isDeletion ? BYTES + 1 : BYTES);
            key.putLong(main).put(SEPARATOR).putLong(sub);
            return (isDeletion ? key.put(DELETION) : key).array();
        }

        static Revision decode(ByteBuffer key) throws DamagedFileException {
            boolean isDeletion = key.limit() == BYTES + 1 && key.get(BYTES) == DELETION;
            if ((key.limit() != BYTES && !isDeletion) || key.get(Long.BYTES) != SEPARATOR || key.getLong(0) < 0)
                throw new DamagedFileException("it has a malformed revision");
            return new Revision(key.getLong(0), key.getLong(Long.BYTES + 1), isDeletion);
        }
    }
}
