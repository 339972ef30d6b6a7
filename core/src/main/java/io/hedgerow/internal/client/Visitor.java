package io.hedgerow.internal.client;

import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.internal.client.protocol.FramedStream;
import io.hedgerow.internal.group.ReplicaExport;
import io.hedgerow.internal.wire.Levels;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** What a member remembers of the caller at the other end of one connection. It belongs to the loop. */
final class Visitor {
    /** In place of an offset: the caller needs no more of an export. */
    static final long END_OF_EXPORT = -1;

    private static final int MAX_EXPORTS = 4;

    /** Longer than a {@link BackupFeed} waits for its client, so that only an export that nobody wants any more ends. */
    private static final int MAX_UNREAD_SECONDS = 90;

    private static final class Export {
        final ReplicaExport state;
        int unreadSeconds;

        Export(ReplicaExport state) {
            this.state = state;
        }
    }

    final FramedStream stream;

    /** The highest format level that the caller knows. */
    int level = Levels.FIRST;

    /** Whether it chooses among a group's replicas itself, so that none of its calls is passed on. */
    boolean direct;

    /** By the caller's number for each, the oldest first. */
    private final Map<Long, Export> exports = new LinkedHashMap<>();

    Visitor(FramedStream stream) {
        this.stream = stream;
    }

    /** Does nothing if it has begun. */
    void beginExport(long id, Supplier<ReplicaExport> begin) {
        if (exports.containsKey(id)) return;
        if (exports.size() == MAX_EXPORTS) endExport(exports.keySet().iterator().next());
        exports.put(id, new Export(begin.get()));
    }

    CompletableFuture<ReplicaExport.Piece> readExport(long id, long offset) {
        Export export = exports.get(id);
        if (export == null || offset < 0) {
            throw new RejectedException(
                    Reason.NOT_FOUND,
                    "the connection broke partway, or nothing was read for " + MAX_UNREAD_SECONDS + " s");
        }
        export.unreadSeconds = 0;
        return export.state.read(offset);
    }

    void endExport(long id) {
        Export export = exports.remove(id);
        if (export != null) export.state.close();
    }

    /**
     * Ends the exports that are no longer read. A caller that stalls, or turns to another replica, does not say so, and its
     * other calls can keep the connection open for ever.
     */
    void secondPassed() {
        for (long id : List.copyOf(exports.keySet())) {
            Export export = exports.get(id);
            if (export != null && ++export.unreadSeconds > MAX_UNREAD_SECONDS) endExport(id);
        }
    }

    void left() {
        List.copyOf(exports.keySet()).forEach(this::endExport);
    }
}
