package io.hedgerow.server.etcd;

import com.google.protobuf.ByteString;
import io.hedgerow.kv.model.Bytes;
import io.hedgerow.kv.model.Condition;
import io.hedgerow.kv.model.Delete;
import io.hedgerow.kv.model.Field;
import io.hedgerow.kv.model.Get;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.kv.model.Op;
import io.hedgerow.kv.model.Put;
import io.hedgerow.kv.model.StoreException;
import io.hedgerow.kv.model.Txn;
import io.hedgerow.server.proto.Compare;
import io.hedgerow.server.proto.DeleteRangeRequest;
import io.hedgerow.server.proto.PutRequest;
import io.hedgerow.server.proto.RangeRequest;
import io.hedgerow.server.proto.RequestOp;
import io.hedgerow.server.proto.TxnRequest;
import io.hedgerow.server.rpc.Code;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Turns etcd's requests into the store's operations, and refuses what etcd refuses, in the same order. */
final class Requests {
    private Requests() {}

    static Get get(RangeRequest request) {
        KeyRange range = range(request.getKey(), request.getRangeEnd());
        if (request.getSortOrder() == RangeRequest.SortOrder.UNRECOGNIZED) throw Errors.INVALID_SORT;
        Field sortBy = switch (request.getSortTarget()) {
            case KEY -> Field.KEY;
            case VERSION -> Field.VERSION;
            case CREATE -> Field.CREATE_REVISION;
            case MOD -> Field.MOD_REVISION;
            case VALUE -> Field.VALUE;
            case UNRECOGNIZED -> throw Errors.INVALID_SORT;
        };
        Get.Detail listed = request.getKeysOnly() ? Get.Detail.KEYS : Get.Detail.ENTRIES;
        return new Get(
                range,
                request.getRevision(),
                request.getLimit(),
                sortBy,
                request.getSortOrder() == RangeRequest.SortOrder.DESCEND,
                request.getCountOnly() ? Get.Detail.COUNT : listed,
                revisions(request.getMinCreateRevision(), request.getMaxCreateRevision()),
                revisions(request.getMinModRevision(), request.getMaxModRevision()));
    }

    static Put put(PutRequest request) {
        if (request.getKey().isEmpty()) throw Errors.EMPTY_KEY;
        if (request.getIgnoreValue() && !request.getValue().isEmpty()) throw Errors.VALUE_PROVIDED;
        if (request.getIgnoreLease() && request.getLease() != 0) throw Errors.LEASE_PROVIDED;
        return new Put(
                Messages.bytes(request.getKey()),
                Messages.bytes(request.getValue()),
                request.getLease(),
                request.getIgnoreValue(),
                request.getIgnoreLease(),
                request.getPrevKv());
    }

    static Delete delete(DeleteRangeRequest request) {
        return new Delete(range(request.getKey(), request.getRangeEnd()), request.getPrevKv());
    }

    static Txn txn(TxnRequest request, int maxOps) {
        Txn txn = txn(request, maxOps, 1);
        Overlaps.check(txn.onSuccess());
        Overlaps.check(txn.onFailure());
        return txn;
    }

    /** Whether a transaction does nothing but reads that may be stale. */
    static boolean isSerializable(TxnRequest request) {
        List<RequestOp> ops = Stream.concat(request.getSuccessList().stream(), request.getFailureList().stream())
                .toList();
        return !ops.isEmpty()
                && ops.stream().allMatch(op -> op.getRequestRange().getSerializable());
    }

    private static Txn txn(TxnRequest request, int maxOps, int depth) {
        int longest =
                Math.max(request.getCompareCount(), Math.max(request.getSuccessCount(), request.getFailureCount()));
        if (longest > maxOps) throw Errors.TOO_MANY_OPS;
        if (depth > Txn.MAX_DEPTH) throw Errors.translate(new StoreException(StoreException.Reason.TOO_DEEP));
        Function<RequestOp, Op> nested = op -> switch (op.getRequestCase()) {
            case REQUEST_RANGE -> get(op.getRequestRange());
            case REQUEST_PUT -> put(op.getRequestPut());
            case REQUEST_DELETE_RANGE -> delete(op.getRequestDeleteRange());
            case REQUEST_TXN -> txn(op.getRequestTxn(), maxOps - longest, depth + 1);
            case REQUEST_NOT_SET -> throw Errors.KEY_NOT_FOUND;
        };
        return new Txn(
                request.getCompareList().stream().map(Requests::condition).toList(),
                request.getSuccessList().stream().map(nested).toList(),
                request.getFailureList().stream().map(nested).toList());
    }

    private static Condition condition(Compare compare) {
        KeyRange range = range(compare.getKey(), compare.getRangeEnd());
        Condition.Relation relation = switch (compare.getResult()) {
            case EQUAL -> Condition.Relation.EQUAL;
            case NOT_EQUAL -> Condition.Relation.NOT_EQUAL;
            case LESS -> Condition.Relation.LESS;
            case GREATER -> Condition.Relation.GREATER;
            case UNRECOGNIZED -> throw Code.INVALID_ARGUMENT.because("hedgerow: unknown result in a comparison");
        };
        return switch (compare.getTarget()) {
            case VALUE -> new Condition(range, Field.VALUE, relation, 0, Messages.bytes(compare.getValue()));
            case VERSION -> new Condition(range, Field.VERSION, relation, compare.getVersion(), Bytes.EMPTY);
            case CREATE ->
                new Condition(range, Field.CREATE_REVISION, relation, compare.getCreateRevision(), Bytes.EMPTY);
            case MOD -> new Condition(range, Field.MOD_REVISION, relation, compare.getModRevision(), Bytes.EMPTY);
            case LEASE -> new Condition(range, Field.LEASE, relation, compare.getLease(), Bytes.EMPTY);
            case UNRECOGNIZED -> throw Code.INVALID_ARGUMENT.because("hedgerow: unknown target in a comparison");
        };
    }

    private static KeyRange range(ByteString key, ByteString end) {
        if (key.isEmpty()) throw Errors.EMPTY_KEY;
        return Messages.range(key, end);
    }

    private static Get.Revisions revisions(long min, long max) {
        return min == 0 && max == 0 ? Get.Revisions.ANY : new Get.Revisions(min, max == 0 ? Long.MAX_VALUE : max);
    }
}
