package io.hedgerow.server.etcd;

import com.google.protobuf.Message;
import io.hedgerow.api.Consistency;
import io.hedgerow.kv.model.Delete;
import io.hedgerow.kv.model.Get;
import io.hedgerow.kv.model.KeyValue;
import io.hedgerow.kv.model.Op;
import io.hedgerow.kv.model.Outcome;
import io.hedgerow.kv.model.Put;
import io.hedgerow.kv.model.Txn;
import io.hedgerow.server.proto.CompactionRequest;
import io.hedgerow.server.proto.CompactionResponse;
import io.hedgerow.server.proto.DeleteRangeRequest;
import io.hedgerow.server.proto.DeleteRangeResponse;
import io.hedgerow.server.proto.PutRequest;
import io.hedgerow.server.proto.PutResponse;
import io.hedgerow.server.proto.RangeRequest;
import io.hedgerow.server.proto.RangeResponse;
import io.hedgerow.server.proto.ResponseHeader;
import io.hedgerow.server.proto.ResponseOp;
import io.hedgerow.server.proto.TxnRequest;
import io.hedgerow.server.proto.TxnResponse;
import java.util.concurrent.CompletableFuture;

/** Range, Put, DeleteRange, Txn and Compact. */
record KvService(Backend backend) {
    Service service() {
        return new Service("etcdserverpb.KV")
                .unary("Range", RangeRequest.getDefaultInstance(), this::range, "kv/range")
                .unary("Put", PutRequest.getDefaultInstance(), this::put, "kv/put")
                .unary("DeleteRange", DeleteRangeRequest.getDefaultInstance(), this::delete, "kv/deleterange")
                .unary("Txn", TxnRequest.getDefaultInstance(), this::txn, "kv/txn")
                .unary("Compact", CompactionRequest.getDefaultInstance(), this::compact, "kv/compaction");
    }

    private CompletableFuture<RangeResponse> range(RangeRequest request) {
        return run(request, Requests.get(request), request.getSerializable())
                .thenApply(got -> response((Get.Result) got, backend.header(got.revision())));
    }

    private CompletableFuture<PutResponse> put(PutRequest request) {
        return run(request, Requests.put(request), false)
                .thenApply(put -> response((Put.Result) put, backend.header(put.revision())));
    }

    private CompletableFuture<DeleteRangeResponse> delete(DeleteRangeRequest request) {
        return run(request, Requests.delete(request), false)
                .thenApply(deleted -> response((Delete.Result) deleted, backend.header(deleted.revision())));
    }

    private CompletableFuture<TxnResponse> txn(TxnRequest request) {
        return run(request, Requests.txn(request, backend.settings().maxTxnOps()), Requests.isSerializable(request))
                .thenApply(ran -> response((Txn.Result) ran, backend.header(ran.revision())));
    }

    private CompletableFuture<CompactionResponse> compact(CompactionRequest request) {
        return backend.store()
                .compact(request.getRevision())
                .thenApply(revision -> CompactionResponse.newBuilder()
                        .setHeader(backend.header(revision))
                        .build());
    }

    private CompletableFuture<Outcome> run(Message request, Op op, boolean serializable) {
        if (!op.writes())
            return backend.store().execute(op, serializable ? Consistency.STALE : Consistency.LINEARIZABLE);
        if (request.getSerializedSize() > backend.settings().maxRequestBytes()) throw Errors.TOO_LARGE;
        return backend.alarmWhenFull(backend.store().execute(op, Consistency.LINEARIZABLE));
    }

    private static RangeResponse response(Get.Result got, ResponseHeader header) {
        RangeResponse.Builder response = RangeResponse.newBuilder()
                .setHeader(header)
                .setCount(got.count())
                .setMore(got.more());
        for (KeyValue entry : got.entries()) response.addKvs(Messages.entry(entry));
        return response.build();
    }

    private static PutResponse response(Put.Result put, ResponseHeader header) {
        PutResponse.Builder response = PutResponse.newBuilder().setHeader(header);
        if (put.previous() != null) response.setPrevKv(Messages.entry(put.previous()));
        return response.build();
    }

    private static DeleteRangeResponse response(Delete.Result deleted, ResponseHeader header) {
        DeleteRangeResponse.Builder response =
                DeleteRangeResponse.newBuilder().setHeader(header).setDeleted(deleted.deleted());
        for (KeyValue entry : deleted.previous()) response.addPrevKvs(Messages.entry(entry));
        return response.build();
    }

    private static TxnResponse response(Txn.Result ran, ResponseHeader header) {
        TxnResponse.Builder response =
                TxnResponse.newBuilder().setHeader(header).setSucceeded(ran.succeeded());
        for (Outcome outcome : ran.outcomes()) response.addResponses(nested(outcome));
        return response.build();
    }

    private static ResponseOp.Builder nested(Outcome outcome) {
        ResponseHeader header =
                ResponseHeader.newBuilder().setRevision(outcome.revision()).build();
        ResponseOp.Builder op = ResponseOp.newBuilder();
        if (outcome instanceof Get.Result got) return op.setResponseRange(response(got, header));
        if (outcome instanceof Put.Result put) return op.setResponsePut(response(put, header));
        if (outcome instanceof Delete.Result deleted) return op.setResponseDeleteRange(response(deleted, header));
        return op.setResponseTxn(response((Txn.Result) outcome, ResponseHeader.getDefaultInstance()));
    }
}
