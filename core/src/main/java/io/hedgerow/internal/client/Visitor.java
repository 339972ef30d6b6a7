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

    final FramedStream stream;

    /** The highest format level that the caller knows. */
    int level = Levels.FIRST;

    /** Whether it chooses among a group's replicas itself, so that none of its calls is passed on. */
    boolean direct;

    /** By the caller's number for each, the oldest first. */
    private final Map<Long, ReplicaExport> exports = new LinkedHashMap<>();

    Visitor(FramedStream stream) {
        this.stream = stream;
    }

    /** Does nothing if it has begun. */
    void beginExport(long id, Supplier<ReplicaExport> begin) {
        if (exports.containsKey(id)) return;
        if (exports.size() == MAX_EXPORTS) endExport(exports.keySet().iterator().next());
        exports.put(id, begin.get());
    }

    CompletableFuture<ReplicaExport.Piece> readExport(long id, long offset) {
        ReplicaExport export = exports.get(id);
        if (export == null || offset < 0) throw new RejectedException(Reason.NOT_FOUND, "the connection broke partway");
        return export.read(offset);
    }

    void endExport(long id) {
        ReplicaExport export = exports.remove(id);
        if (export != null) export.close();
    }

    void left() {
        List.copyOf(exports.keySet()).forEach(this::endExport);
    }
}
