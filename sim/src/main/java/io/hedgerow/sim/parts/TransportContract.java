package io.hedgerow.sim.parts;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.hedgerow.internal.net.NettyLoop;
import io.hedgerow.spi.Transport;
import io.hedgerow.spi.Transport.Connection;
import io.hedgerow.spi.Transport.Receiver;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * What every {@link Transport} must do. Extend it in a JUnit test. Each test also checks that callbacks come on the
 * right loop, never inside a call, and never after a stream's last.
 */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
public abstract class TransportContract {
    private final List<Side> sides = new ArrayList<>();
    private final List<String> breaches = new CopyOnWriteArrayList<>();

    /** Opens a transport on the same kind of loop as a node gives it. Those of one test must reach each other. */
    protected abstract Transport open(Executor loop) throws IOException;

    /** An address that can be listened on, and that nothing listens on now. */
    protected String freeAddress() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return "localhost:" + socket.getLocalPort();
        }
    }

    @AfterEach
    public void closeAndCheckCallbacks() throws IOException {
        for (Side side : sides) {
            side.transport.close();
            side.loop.close();
        }
        assertEquals(List.of(), breaches);
    }

    @Test
    public void bytesAreCopiedAndArriveInOrderBothWays() throws Exception {
        byte[] expected = new byte[3 << 20];
        new SplittableRandom(1).nextBytes(expected);
        End near = connectedEnd();
        End far = sides.get(0).accepted.take();
        for (End end : List.of(near, far)) {
            end.side.call(() -> {
                byte[] scratch = expected.clone();
                for (int sent = 0, size = 1; sent < scratch.length; sent += size, size *= 2) {
                    end.connection.send(scratch, sent, Math.min(size, scratch.length - sent));
                }
                Arrays.fill(scratch, (byte) 0);
            });
        }
        for (End end : List.of(near, far)) assertTrue(Arrays.equals(expected, end.await(expected.length)));
        for (End end : List.of(near, far)) {
            end.side.call(() -> assertEquals(0, end.connection.queuedBytes()));
            end.side.call(() -> assertFalse(end.connection.remote().isBlank()));
        }
    }

    @Test
    public void bytesThatCannotLeaveAreCountedAsQueued() throws Exception {
        End near = connectedEnd();
        CompletableFuture<Void> resume = new CompletableFuture<>();
        sides.get(0).accepted.take().side.loop.execute(resume::join);
        try {
            near.side.call(() -> {
                byte[] megabyte = new byte[1 << 20];
                for (int sent = 0; sent < 64 && near.connection.queuedBytes() == 0; sent++) {
                    near.connection.send(megabyte, 0, megabyte.length);
                }
                assertTrue(near.connection.queuedBytes() > 0);
            });
        } finally {
            resume.complete(null);
        }
    }

    @Test
    public void closingDeliversWhatWasSentAndTellsBothEnds() throws Exception {
        End near = connectedEnd();
        End far = sides.get(0).accepted.take();
        near.side.call(() -> {
            near.connection.send(new byte[] {1, 2, 3}, 1, 2);
            near.connection.close();
            near.connection.send(new byte[] {4}, 0, 1);
            near.connection.close();
        });
        assertFalse(near.closed.get().isBlank());
        assertFalse(far.closed.get().isBlank());
        assertArrayEquals(new byte[] {2, 3}, far.await(2));
    }

    @Test
    public void dialingNobodyFails() throws IOException {
        Throwable failure = assertThrows(ExecutionException.class, new Side().connect(freeAddress())::get);
        assertInstanceOf(IOException.class, failure.getCause());
    }

    @Test
    public void anAddressIsHeldUntilItsTransportCloses() throws Exception {
        String address = freeAddress();
        Side first = new Side();
        Side second = new Side();
        first.listen(address);
        Throwable refusal = assertThrows(IOException.class, () -> second.listen(address));
        assertTrue(String.valueOf(refusal.getMessage()).contains(address));

        End near = new Side().connect(address).get();
        first.accepted.take();
        first.transport.close();
        near.closed.get();
        second.listen(address);
        near.side.connect(address).get();
        second.accepted.take();
    }

    /** The listening side is the first of {@link #sides}. */
    private End connectedEnd() throws Exception {
        String address = freeAddress();
        new Side().listen(address);
        return new Side().connect(address).get();
    }

    /** A transport and its loop. */
    private final class Side {
        final NettyLoop loop = new NettyLoop("contract");
        final Thread thread =
                CompletableFuture.supplyAsync(Thread::currentThread, loop).join();
        final BlockingQueue<End> accepted = new LinkedBlockingQueue<>();
        final Transport transport;
        private boolean inCall;

        Side() throws IOException {
            transport = open(loop);
            sides.add(this);
        }

        void listen(String address) throws IOException {
            transport.listen(address, connection -> {
                End end = new End(this, connection);
                accepted.add(end);
                return end;
            });
        }

        CompletableFuture<End> connect(String address) {
            CompletableFuture<End> outcome = new CompletableFuture<>();
            call(() -> transport.connect(
                    address,
                    connection -> {
                        End end = new End(this, connection);
                        if (!outcome.complete(end)) breaches.add("a connect had two outcomes");
                        return end;
                    },
                    failure -> {
                        check("a failed connect");
                        if (!outcome.completeExceptionally(failure)) breaches.add("a connect had two outcomes");
                    }));
            return outcome;
        }

        void call(Runnable action) {
            Runnable marked = () -> {
                inCall = true;
                try {
                    action.run();
                } finally {
                    inCall = false;
                }
            };
            CompletableFuture.runAsync(marked, loop).join();
        }

        void check(String event) {
            if (!Thread.currentThread().equals(thread)) breaches.add(event + " was reported off the loop");
            else if (inCall) breaches.add(event + " was reported inside a call");
        }
    }

    /** One end of a stream, and what arrived there. */
    private final class End implements Receiver {
        final Side side;
        final Connection connection;
        final CompletableFuture<String> closed = new CompletableFuture<>();
        private final ByteArrayOutputStream arrived = new ByteArrayOutputStream();
        private final Semaphore count = new Semaphore(0);

        End(Side side, Connection connection) {
            this.side = side;
            this.connection = connection;
            side.check("a new stream");
        }

        byte[] await(int bytes) throws InterruptedException {
            count.acquire(bytes);
            return arrived.toByteArray();
        }

        @Override
        public void received(ByteBuffer bytes) {
            side.check("input");
            if (closed.isDone()) breaches.add("input followed the close");
            byte[] copy = new byte[bytes.remaining()];
            bytes.get(copy);
            arrived.writeBytes(copy);
            count.release(copy.length);
        }

        @Override
        public void closed(String reason) {
            side.check("a close");
            if (!closed.complete(reason)) breaches.add("a stream closed twice");
        }
    }
}
