package io.hedgerow.kv.internal;

import io.hedgerow.kv.internal.rows.Change;
import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.KeyValue;
import java.util.zip.CRC32C;

/**
 * Hashes of the parts of a {@link State}. A state keeps their sums, which do not depend on the order in which the parts
 * came and went. Whoever changes a hash must raise {@link Machine#comparisonVersion}.
 */
final class Hashes {
    private Hashes() {}

    static long of(KeyValue entry) {
        long contents = mix(of(entry.key()), of(entry.value()));
        return mix(
                mix(mix(mix(contents, entry.createRevision()), entry.modRevision()), entry.version()), entry.lease());
    }

    /** It leaves out the value, which was hashed for as long as it was its key's newest. */
    static long of(Change change) {
        return mix(mix(of(change.key()), change.revision()), change.entry().version());
    }

    /** It leaves out the keys, each of which names its lease. */
    static long of(LeaseState held) {
        long lease = mix(held.lease().id(), held.lease().timeToLive().toMillis());
        return mix(mix(lease, held.renewal()), held.ageMillis());
    }

    static long of(Counters state) {
        long hash = mix(mix(state.contentHash, state.added.hash() - state.dropped.hash()), state.firstRevision);
        hash = mix(mix(mix(hash, state.commands), state.revision), state.compacted);
        hash = mix(mix(mix(hash, state.bytes), state.alarm), state.loader);
        // Release 1.0.0 has no accounts, and must reach the same digest.
        return state.accounts.wereUsed() ? mix(hash, state.accountsHash) : hash;
    }

    static long of(Bytes bytes) {
        CRC32C checksum = new CRC32C();
        bytes.addTo(checksum);
        return (long) bytes.length() << Integer.SIZE | checksum.getValue();
    }

    /** SplitMix64's finalizer, so that differences in two parts do not cancel in a sum. */
    private static long mix(long hash, long next) {
        long mixed = (hash + 1) * 0x9e3779b97f4a7c15L + next;
        mixed = (mixed ^ mixed >>> 30) * 0xbf58476d1ce4e5b9L;
        mixed = (mixed ^ mixed >>> 27) * 0x94d049bb133111ebL;
        return mixed ^ mixed >>> 31;
    }
}
