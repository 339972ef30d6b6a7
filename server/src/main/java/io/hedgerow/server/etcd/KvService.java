package io.hedgerow.server.etcd;

import com.google.protobuf.Message;
import io.hedgerow.api.Consistency;
import io.hedgerow.kv.Allowance;
import io.hedgerow.kv.model.Op;
import io.hedgerow.kv.model.Outcome;
import io.hedgerow.kv.model.StoreException;
import io.hedgerow.kv.model.Txn;
import io.hedgerow.kv.model.UndeliveredReplyException;
import io.hedgerow.server.memory.Pool;
import io.hedgerow.server.proto.CompactionRequest;
import io.hedgerow.server.proto.CompactionResponse;
import io.hedgerow.server.proto.DeleteRangeRequest;
import io.hedgerow.server.proto.PutRequest;
import io.hedgerow.server.proto.RangeRequest;
import io.hedgerow.server.proto.TxnRequest;
import io.hedgerow.server.rpc.Call;
import io.hedgerow.server.rpc.Reply;
import io.hedgerow.server.rpc.RpcException;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Range, Put, DeleteRange, Txn and Compact. */
record KvService(Backend backend) {

    /** What a gRPC client can take. */
    private static final long LARGEST_REPLY_OF_WRITE = Integer.MAX_VALUE;

    /** Applying an operation takes about as long as logging so many bytes. */
    private static final long BYTES_PER_OPERATION = 1024;

    private static final int READ_ATTEMPTS = 9;
    private static final long READ_PAUSE_NANOS = Pool.PATIENCE_NANOS / 4;

    Service service() {
        return new Service("etcdserverpb.KV")
                .waiting("Range", RangeRequest.getDefaultInstance(), this::range, "kv/range")
                .waiting("Put", PutRequest.getDefaultInstance(), this::put, "kv/put")
                .waiting("DeleteRange", DeleteRangeRequest.getDefaultInstance(), this::delete, "kv/deleterange")
                .waiting("Txn", TxnRequest.getDefaultInstance(), this::txn, "kv/txn")
                .unary("Compact", CompactionRequest.getDefaultInstance(), this::compact, "kv/compaction");
    }

    private void range(Call call, RangeRequest request) {
        run(call, request, Requests.get(request), request.getSerializable());
    }

    private void put(Call call, PutRequest request) {
        run(call, request, Requests.put(request), false);
    }

    private void delete(Call call, DeleteRangeRequest request) {
        run(call, request, Requests.delete(request), false);
    }

    private void txn(Call call, TxnRequest request) {
        run(call, request, Requests.txn(request, backend.settings().maxTxnOps()), Requests.isSerializable(request));
    }

    private CompletableFuture<CompactionResponse> compact(Call call, CompactionRequest request) {
        return backend.admission()
                .write(() -> backend.store(call).compact(request.getRevision()))
                .thenApply(revision -> CompactionResponse.newBuilder()
                        .setHeader(backend.header(revision))
                        .build());
    }

    private void run(Call call, Message request, Op op, boolean serializable) {
        boolean writes = op.writes();
        if (writes && request.getSerializedSize() > backend.settings().maxRequestBytes()) throw Errors.TOO_LARGE;
        Consistency consistency = serializable ? Consistency.STALE : Consistency.LINEARIZABLE;
        if (!writes) {
            read(call, op, consistency, READ_ATTEMPTS);
            return;
        }
        long weight = request.getSerializedSize() + BYTES_PER_OPERATION * operationsIn(op);
        CompletableFuture<Outcome> written =
                backend.write(() -> backend.admission().inTurn(weight, () -> write(call, op)));
        Service.reply(call, written.thenApply(outcome -> {
            Reply reply = replyTo(outcome);
            if (reply.size() > call.largestReply())
                throw new UndeliveredReplyException(outcome.revision(), Call.tooLarge(reply));
            return reply;
        }));
    }

    private static long operationsIn(Op op) {
        if (!(op instanceof Txn txn)) return 1;
        return Math.max(1, Math.max(operationsIn(txn.onSuccess()), operationsIn(txn.onFailure())));
    }

    private static long operationsIn(List<Op> branch) {
        long count = 0;
        for (Op op : branch) count += operationsIn(op);
        return count;
    }

    /** A read that finds the memory for replies spent waits until those who hold it have read on, or count as stalled. */
    private void read(Call call, Op op, Consistency consistency, int attempts) {
        CompletableFuture<Outcome> ran =
                backend.store(call).execute(op, consistency, call.memory().forReplies());
        call.after(ran.thenApply(this::replyTo), (reply, failure) -> {
            if (failure == null) {
                call.send(reply);
                call.finish();
            } else if (attempts > 1
                    && failure.getCause() instanceof RpcException refusal
                    && Errors.is(Errors.TOO_MANY_REQUESTS, refusal)) {
                call.memory().forReplies().release();
                call.exchange()
                        .schedule(
                                READ_PAUSE_NANOS, () -> call.execute(() -> read(call, op, consistency, attempts - 1)));
            } else {
                call.fail(Errors.translate(failure));
            }
        });
    }

    private Reply replyTo(Outcome outcome) {
        return Responses.of(outcome, backend.header(outcome.revision()));
    }

    private CompletableFuture<Outcome> write(Call call, Op op) {
        Allowance replies = call.memory().forReplies();
        boolean allOnDisk = backend.admission().areAllOnDisk();
        long largest = Math.min(LARGEST_REPLY_OF_WRITE, allOnDisk ? Long.MAX_VALUE : replies.largestReplyOfWrite());
        CompletableFuture<Outcome> ran = backend.store(call).execute(op, Consistency.LINEARIZABLE, new Allowance() {
            @Override
            public void take(long bytes) {
                replies.take(bytes);
            }

            @Override
            public void onceDone(Runnable release) {
                replies.onceDone(release);
            }

            @Override
            public long largestReplyOfWrite() {
                return largest;
            }
        });
        if (allOnDisk) return ran;
        return ran.exceptionallyCompose(failure ->
                Errors.is(Errors.translate(new StoreException(StoreException.Reason.REPLY_TOO_LARGE)), failure)
                        ? CompletableFuture.failedFuture(Errors.REPLY_NEEDS_RAISE)
                        : ran);
    }
}
