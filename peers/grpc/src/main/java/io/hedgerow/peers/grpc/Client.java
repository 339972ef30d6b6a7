package io.hedgerow.peers.grpc;

import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.StreamObserver;
import io.hedgerow.server.http.Loops;
import io.hedgerow.server.proto.RangeResponse;
import io.netty.channel.EventLoopGroup;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** grpc-java's client on one connection. It checks every answer, and a failed call fails the run. */
final class Client implements AutoCloseable {
    private static final RangeResponse EXPECTED = RangeCall.answer(RangeCall.REQUEST);
    private static final int PATIENCE_SECONDS = 30;

    private final EventLoopGroup loop = Loops.start("client", 1);
    private final ManagedChannel channel;

    Client(int port) {
        channel = NettyChannelBuilder.forAddress(new InetSocketAddress(ServerProcess.HOST, port))
                .eventLoopGroup(loop)
                .channelType(Loops.socket())
                .directExecutor()
                .disableRetry()
                .usePlaintext()
                .build();
    }

    /**
     * Keeps calls outstanding for a time, and waits for the last of them. With no time at all, it makes each call once.
     *
     * @return how many were answered
     */
    long load(int outstanding, double seconds) {
        long deadline = System.nanoTime() + (long) (seconds * 1e9);
        AtomicLong answered = new AtomicLong();
        CompletableFuture<?>[] callers = new CompletableFuture<?>[outstanding];
        for (int i = 0; i < outstanding; i++) {
            Caller caller = new Caller(deadline, answered);
            callers[i] = caller.done;
            caller.call();
        }
        CompletableFuture.allOf(callers)
                .orTimeout((long) seconds + PATIENCE_SECONDS, TimeUnit.SECONDS)
                .join();
        return answered.get();
    }

    @Override
    public void close() {
        channel.shutdownNow();
        Loops.stop(loop);
    }

    /** Makes one call after another. After the first, it runs on the client's loop. */
    private final class Caller implements StreamObserver<RangeResponse> {
        private final CompletableFuture<Boolean> done = new CompletableFuture<>();
        private final long deadline;
        private final AtomicLong answered;

        Caller(long deadline, AtomicLong answered) {
            this.deadline = deadline;
            this.answered = answered;
        }

        void call() {
            ClientCalls.asyncUnaryCall(
                    channel.newCall(GrpcJavaServer.RANGE, CallOptions.DEFAULT), RangeCall.REQUEST, this);
        }

        @Override
        public void onNext(RangeResponse response) {
            if (response.equals(EXPECTED)) answered.incrementAndGet();
            else onError(new IllegalStateException("a wrong answer: " + response));
        }

        @Override
        public void onError(Throwable failure) {
            done.completeExceptionally(failure);
        }

        @Override
        public void onCompleted() {
            if (System.nanoTime() - deadline < 0) call();
            else done.complete(true);
        }
    }
}
