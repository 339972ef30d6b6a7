package io.hedgerow.internal.client;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Node;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.internal.client.protocol.Codecs;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.MalformedException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A backup on its way to a client, which asks for one piece at a time. It has a thread of its own while it lasts, so a
 * slow client holds up nothing else. A piece is its bytes, whether it is the last, and if so the groups' positions.
 */
final class BackupFeed extends OutputStream {
    private static final int PIECE_BYTES = 1 << 20;
    private static final long PATIENCE_SECONDS = 60;

    /** A snapshot may take minutes. Empty pieces meanwhile keep the client from giving up or going elsewhere. */
    private static final long EMPTY_PIECE_MILLIS = 300;

    private final BlockingQueue<CompletableFuture<Encoder>> asked = new LinkedBlockingQueue<>();
    private final Encoder gathered = new Encoder();
    private final Thread thread;
    private CompletableFuture<Encoder> latest = newRequest();
    private long latestIndex;
    private volatile @Nullable RejectedException ended;

    BackupFeed(Node node, Consistency consistency) {
        asked.add(latest);
        thread = new Thread(() -> run(node, consistency), "hedgerow-" + node.name() + "-backup");
        thread.setDaemon(true);
        thread.start();
    }

    /** The piece asked for last, again, or the one after it. Called on the loop. */
    CompletableFuture<Encoder> piece(long index) {
        if (index == latestIndex) return latest;
        if (index != latestIndex + 1 || !latest.isDone())
            throw new MalformedException("a backup was read out of order");
        latestIndex = index;
        latest = newRequest();
        asked.add(latest);
        RejectedException over = ended;
        if (over != null) latest.completeExceptionally(over);
        return latest;
    }

    boolean isRunning() {
        return ended == null;
    }

    void cancel() {
        thread.interrupt();
    }

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        for (int done = 0; done < length; ) {
            int count = Math.min(length - done, PIECE_BYTES - gathered.size());
            gathered.raw(bytes, offset + done, count);
            done += count;
            if (gathered.size() == PIECE_BYTES) deliver(takeGathered().bool(false));
        }
    }

    private void run(Node node, Consistency consistency) {
        String why = "it is complete";
        try {
            Map<String, Long> positions = node.backup(this, consistency);
            Encoder last = takeGathered().bool(true);
            Codecs.writeMap(positions, Codecs::writeNumber, last);
            deliver(last);
        } catch (IOException | RuntimeException e) {
            why = String.valueOf(e.getMessage());
        } finally {
            RejectedException over = new RejectedException(Reason.CONFLICT, why);
            ended = over;
            asked.forEach(request -> request.completeExceptionally(over));
        }
    }

    private Encoder takeGathered() {
        Encoder piece = new Encoder(gathered.size() + 16).varint(gathered.size());
        piece.raw(gathered.array(), 0, gathered.size());
        gathered.clear();
        return piece;
    }

    private static CompletableFuture<Encoder> newRequest() {
        Encoder empty = new Encoder().varint(0).bool(false);
        return new CompletableFuture<Encoder>().completeOnTimeout(empty, EMPTY_PIECE_MILLIS, TimeUnit.MILLISECONDS);
    }

    private void deliver(Encoder piece) throws IOException {
        boolean taken = false;
        while (!taken) taken = nextRequest().complete(piece);
    }

    private CompletableFuture<Encoder> nextRequest() throws IOException {
        try {
            CompletableFuture<Encoder> request = asked.poll(PATIENCE_SECONDS, TimeUnit.SECONDS);
            if (request == null) throw new IOException("the client read nothing for " + PATIENCE_SECONDS + " s");
            return request;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("it was cancelled");
        }
    }
}
