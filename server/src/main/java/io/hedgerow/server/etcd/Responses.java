package io.hedgerow.server.etcd;

import io.hedgerow.kv.model.Delete;
import io.hedgerow.kv.model.Get;
import io.hedgerow.kv.model.KeyValue;
import io.hedgerow.kv.model.Outcome;
import io.hedgerow.kv.model.Put;
import io.hedgerow.kv.model.Txn;
import io.hedgerow.server.proto.DeleteRangeResponse;
import io.hedgerow.server.proto.PutResponse;
import io.hedgerow.server.proto.RangeResponse;
import io.hedgerow.server.proto.ResponseHeader;
import io.hedgerow.server.proto.ResponseOp;
import io.hedgerow.server.proto.TxnResponse;
import io.hedgerow.server.rpc.Reply;
import java.util.List;
import java.util.RandomAccess;
import java.util.function.Function;

/** Turns the store's outcomes into etcd's responses. A short list is built at once, and a long one as it is sent. */
final class Responses {
    /** The most items in a response that is built at once. */
    static final int FEW = 16;

    private Responses() {}

    static Reply of(Outcome outcome, ResponseHeader header) {
        if (outcome instanceof Put.Result put) return Reply.of(put(put, header));
        boolean few = items(outcome) <= FEW;
        if (outcome instanceof Get.Result got) {
            if (few) return Reply.of(range(got, got.entries(), header));
            return Reply.listing(
                    range(got, List.of(), header), RangeResponse.KVS_FIELD_NUMBER, got.entries(), Responses::entry);
        }
        if (outcome instanceof Delete.Result deleted) {
            if (few) return Reply.of(delete(deleted, deleted.previous(), header));
            return Reply.listing(
                    delete(deleted, List.of(), header),
                    DeleteRangeResponse.PREV_KVS_FIELD_NUMBER,
                    deleted.previous(),
                    Responses::entry);
        }
        Txn.Result ran = (Txn.Result) outcome;
        if (few) return Reply.of(txn(ran, ran.outcomes(), header));
        // These are kept, or each level of nesting would work out the sizes below it again.
        List<Reply> nested = ran.outcomes().stream().map(Responses::nested).toList();
        return Reply.listing(
                txn(ran, List.of(), header), TxnResponse.RESPONSES_FIELD_NUMBER, nested, Function.identity());
    }

    /** A list that the store reads a page at a time is never short, since its items are large. */
    static long items(List<?> list) {
        return list instanceof RandomAccess ? list.size() : Math.max(list.size(), FEW + 1);
    }

    private static long items(Outcome outcome) {
        if (outcome instanceof Get.Result got) return items(got.entries());
        if (outcome instanceof Delete.Result deleted) return items(deleted.previous());
        long items = 0;
        if (outcome instanceof Txn.Result ran) {
            for (Outcome nested : ran.outcomes()) items += 1 + items(nested);
        }
        return items;
    }

    private static Reply entry(KeyValue entry) {
        return Reply.of(Messages.entry(entry));
    }

    private static Reply nested(Outcome outcome) {
        if (items(outcome) == 0) return Reply.of(op(outcome));
        int field = outcome instanceof Get.Result
                ? ResponseOp.RESPONSE_RANGE_FIELD_NUMBER
                : outcome instanceof Delete.Result
                        ? ResponseOp.RESPONSE_DELETE_RANGE_FIELD_NUMBER
                        : ResponseOp.RESPONSE_TXN_FIELD_NUMBER;
        List<Reply> only = List.of(of(outcome, nestedHeader(outcome)));
        return Reply.listing(ResponseOp.getDefaultInstance(), field, only, Function.identity());
    }

    private static ResponseOp op(Outcome outcome) {
        ResponseHeader header = nestedHeader(outcome);
        ResponseOp.Builder op = ResponseOp.newBuilder();
        if (outcome instanceof Get.Result got) op.setResponseRange(range(got, got.entries(), header));
        else if (outcome instanceof Put.Result put) op.setResponsePut(put(put, header));
        else if (outcome instanceof Delete.Result deleted)
            op.setResponseDeleteRange(delete(deleted, deleted.previous(), header));
        else if (outcome instanceof Txn.Result ran) op.setResponseTxn(txn(ran, ran.outcomes(), header));
        return op.build();
    }

    private static ResponseHeader nestedHeader(Outcome outcome) {
        if (outcome instanceof Txn.Result) return ResponseHeader.getDefaultInstance();
        return ResponseHeader.newBuilder().setRevision(outcome.revision()).build();
    }

    private static RangeResponse range(Get.Result got, List<KeyValue> entries, ResponseHeader header) {
        RangeResponse.Builder response = RangeResponse.newBuilder()
                .setHeader(header)
                .setCount(got.count())
                .setMore(got.more());
        for (KeyValue entry : entries) response.addKvs(Messages.entry(entry));
        return response.build();
    }

    private static PutResponse put(Put.Result put, ResponseHeader header) {
        PutResponse.Builder response = PutResponse.newBuilder().setHeader(header);
        if (put.previous() != null) response.setPrevKv(Messages.entry(put.previous()));
        return response.build();
    }

    private static DeleteRangeResponse delete(Delete.Result deleted, List<KeyValue> previous, ResponseHeader header) {
        DeleteRangeResponse.Builder response =
                DeleteRangeResponse.newBuilder().setHeader(header).setDeleted(deleted.deleted());
        for (KeyValue entry : previous) response.addPrevKvs(Messages.entry(entry));
        return response.build();
    }

    private static TxnResponse txn(Txn.Result ran, List<Outcome> outcomes, ResponseHeader header) {
        TxnResponse.Builder response =
                TxnResponse.newBuilder().setHeader(header).setSucceeded(ran.succeeded());
        for (Outcome outcome : outcomes) response.addResponses(op(outcome));
        return response.build();
    }
}
