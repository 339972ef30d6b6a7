package io.hedgerow.server;

import com.google.protobuf.ByteString;
import io.hedgerow.server.proto.Compare;
import io.hedgerow.server.proto.DeleteRangeRequest;
import io.hedgerow.server.proto.PutRequest;
import io.hedgerow.server.proto.RangeRequest;
import io.hedgerow.server.proto.RequestOp;
import io.hedgerow.server.proto.TxnRequest;
import io.hedgerow.server.proto.WatchCreateRequest;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** Seeded requests on a few keys and leases, some of them invalid. It avoids the differences that docs/etcd.md lists. */
final class RandomRequests {
    private static final List<String> KEYS = List.of("a", "a\0", "a/1", "a/2", "b", "b/1", "c", "d", "\u00ff");

    private final Random random;
    private long revision = 1;

    RandomRequests(long seed) {
        random = new Random(seed);
    }

    void sawRevision(long newest) {
        revision = newest;
    }

    RangeRequest range() {
        RangeRequest.Builder range = RangeRequest.newBuilder()
                .setKey(key())
                .setRangeEnd(end())
                .setKeysOnly(oneIn(6))
                .setCountOnly(oneIn(8));
        if (oneIn(3)) range.setRevision(revision());
        if (oneIn(8)) range.setMinModRevision(revision());
        if (oneIn(8)) range.setMaxModRevision(revision());
        if (oneIn(8)) range.setMinCreateRevision(revision());
        if (oneIn(8)) range.setMaxCreateRevision(revision());
        if (oneIn(2)) range.setSortTargetValue(random.nextInt(5)).setSortOrderValue(random.nextInt(3));
        boolean etcdLimitsFirst = range.getSortTargetValue() != 0 && range.getSortOrderValue() == 0;
        // Entries that tie come in no stated order, so a limit may keep different ones.
        boolean mayTie = range.getSortTargetValue() != 0 && range.getSortTarget() != RangeRequest.SortTarget.VALUE;
        if (oneIn(2) && !etcdLimitsFirst && !mayTie) range.setLimit(random.nextInt(5) - 1);
        return range.build();
    }

    PutRequest put() {
        PutRequest.Builder put = PutRequest.newBuilder()
                .setKey(key())
                .setPrevKv(oneIn(2))
                .setIgnoreValue(oneIn(10))
                .setIgnoreLease(oneIn(10));
        if (!put.getIgnoreValue() || oneIn(5)) put.setValue(value());
        if (oneIn(4) && !put.getIgnoreValue()) put.setLease(lease());
        return put.build();
    }

    DeleteRangeRequest delete() {
        return DeleteRangeRequest.newBuilder()
                .setKey(key())
                .setRangeEnd(oneIn(3) ? end() : ByteString.EMPTY)
                .setPrevKv(oneIn(2))
                .build();
    }

    TxnRequest txn(int depth) {
        TxnRequest.Builder txn = TxnRequest.newBuilder();
        for (int count = random.nextInt(3); count > 0; count--) txn.addCompare(compare());
        for (int count = random.nextInt(4); count > 0; count--) txn.addSuccess(op(depth));
        for (int count = random.nextInt(3); count > 0; count--) txn.addFailure(op(depth));
        if (oneIn(60)) txn.addAllCompare(Collections.nCopies(124 + random.nextInt(6), compare()));
        return txn.build();
    }

    WatchCreateRequest.Builder watch() {
        WatchCreateRequest.Builder watch =
                WatchCreateRequest.newBuilder().setKey(key()).setRangeEnd(end()).setPrevKv(oneIn(2));
        if (oneIn(4)) watch.addFiltersValue(random.nextInt(2));
        if (oneIn(3)) watch.setWatchId(1 + random.nextInt(8));
        if (oneIn(2)) watch.setStartRevision(Math.max(1, revision()));
        return watch;
    }

    long lease() {
        return 1 + random.nextInt(4);
    }

    long revision() {
        return revision + 2 - random.nextInt(oneIn(4) ? 60 : 12);
    }

    boolean oneIn(int times) {
        return random.nextInt(times) == 0;
    }

    int below(int bound) {
        return random.nextInt(bound);
    }

    private RequestOp.Builder op(int depth) {
        RequestOp.Builder op = RequestOp.newBuilder();
        if (oneIn(100)) return op;
        return switch (random.nextInt(depth < 2 ? 6 : 5)) {
            case 0, 1 -> op.setRequestRange(withoutNegativeRevision(range()));
            case 2, 3 -> op.setRequestPut(put());
            case 4 -> op.setRequestDeleteRange(delete());
            default -> op.setRequestTxn(txn(depth + 1));
        };
    }

    private static RangeRequest.Builder withoutNegativeRevision(RangeRequest range) {
        return range.toBuilder().setRevision(Math.max(0, range.getRevision()));
    }

    Compare compare() {
        Compare.Builder compare = Compare.newBuilder()
                .setKey(key())
                .setRangeEnd(oneIn(3) ? end() : ByteString.EMPTY)
                .setResultValue(random.nextInt(4))
                .setTargetValue(random.nextInt(5));
        return (switch (oneIn(10) ? random.nextInt(5) : compare.getTargetValue()) {
                    case 0 -> compare.setVersion(random.nextInt(4));
                    case 1 -> compare.setCreateRevision(oneIn(2) ? 0 : revision());
                    case 2 -> compare.setModRevision(oneIn(3) ? 0 : revision());
                    case 3 -> compare.setValue(value());
                    default -> compare.setLease(lease() - 1);
                })
                .build();
    }

    private ByteString key() {
        return Grpc.bytes(oneIn(80) ? "" : KEYS.get(random.nextInt(KEYS.size())));
    }

    private ByteString end() {
        return oneIn(4) ? ByteString.EMPTY : oneIn(3) ? Grpc.bytes("\0") : key().concat(Grpc.bytes("~"));
    }

    private ByteString value() {
        return Grpc.bytes(Long.toString(random.nextLong(), 36));
    }
}
