package io.hedgerow.server.etcd;

import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.Delete;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.kv.model.Op;
import io.hedgerow.kv.model.Put;
import io.hedgerow.kv.model.Txn;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * etcd's rule that a transaction may not put a key twice, or both put and delete it. The store needs no such rule, so
 * this refuses no more than etcd does: that overlooks deletions with no upper bound, and a nested put that a later
 * nested transaction deletes.
 */
final class Overlaps {
    private final TreeSet<Bytes> puts = new TreeSet<>();
    /** The deleted ranges from start to end, merged so that none overlap. */
    private final TreeMap<Bytes, Bytes> deleted = new TreeMap<>();

    private Overlaps() {}

    static Overlaps check(List<Op> ops) {
        Overlaps all = new Overlaps();
        for (Op op : ops) {
            if (op instanceof Delete delete) all.delete(delete.range());
        }
        for (Op op : ops) {
            if (op instanceof Txn txn) all.addEither(check(txn.onSuccess()), check(txn.onFailure()));
        }
        for (Op op : ops) {
            if (op instanceof Put put) all.put(put.key());
        }
        return all;
    }

    private void addEither(Overlaps one, Overlaps other) {
        one.puts.addAll(other.puts);
        one.puts.forEach(this::put);
        for (Overlaps branch : List.of(one, other))
            branch.deleted.forEach((start, end) -> delete(new KeyRange(start, end)));
    }

    private void put(Bytes key) {
        Map.Entry<Bytes, Bytes> nearest = deleted.floorEntry(key);
        if (!puts.add(key) || (nearest != null && key.compareTo(nearest.getValue()) < 0)) throw Errors.DUPLICATE_KEY;
    }

    private void delete(KeyRange range) {
        Bytes start = range.start();
        Bytes end = range.end();
        if (end == null || range.isEmpty()) return;
        for (var met = deleted.floorEntry(end);
                met != null && met.getValue().compareTo(start) >= 0;
                met = deleted.floorEntry(end)) {
            if (met.getKey().compareTo(start) < 0) start = met.getKey();
            if (met.getValue().compareTo(end) > 0) end = met.getValue();
            deleted.remove(met.getKey());
        }
        deleted.put(start, end);
    }
}
