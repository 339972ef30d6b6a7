package io.hedgerow.internal.client;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Node;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.internal.client.protocol.FramedStream;
import io.hedgerow.internal.wire.Encoder;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** The backups that clients are reading from one node: one for a connection, and few in all. */
final class Backups {
    private static final int MAX_RUNNING = 2;

    private final Node node;
    private final Map<FramedStream, BackupFeed> feeds = new ConcurrentHashMap<>();

    Backups(Node node) {
        this.node = node;
    }

    /** Asking for piece 0 begins a backup. Called on the loop. */
    CompletableFuture<Encoder> piece(FramedStream client, long index, Consistency consistency) {
        if (index == 0) {
            cancel(client);
            if (feeds.values().stream().filter(BackupFeed::isRunning).count() >= MAX_RUNNING) {
                throw new RejectedException(Reason.OVERLOADED, MAX_RUNNING + " backups are being taken already");
            }
            feeds.put(client, new BackupFeed(node, consistency));
        }
        BackupFeed feed = feeds.get(client);
        if (feed == null) throw new RejectedException(Reason.NOT_FOUND, "the connection broke partway");
        return feed.piece(index);
    }

    void cancel(FramedStream client) {
        BackupFeed feed = feeds.remove(client);
        if (feed != null) feed.cancel();
    }

    void cancelAll() {
        feeds.keySet().forEach(this::cancel);
    }
}
