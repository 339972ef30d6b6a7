package io.hedgerow.sim.scenario;

import io.hedgerow.api.ApplyContext;
import io.hedgerow.api.Result;
import io.hedgerow.api.Snapshot;
import io.hedgerow.api.StateMachine;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.function.LongConsumer;
import java.util.function.LongUnaryOperator;

/** Counts commands. It throws on {@link #POISON}, and takes whatever time it is told to. */
final class Tally implements StateMachine {
    static final byte[] ONE = {1};
    static final byte[] POISON = {-1};

    LongConsumer onOpen = history -> {};
    Runnable onApply = () -> {};
    Runnable onQuery = () -> {};
    Runnable onSnapshotWrite = () -> {};
    int paddingBytes;
    long count;
    long movedTo;
    boolean closed;

    static long valueOf(Result result) {
        return ByteBuffer.wrap(result.reply()).getLong();
    }

    @Override
    public byte[] apply(ByteBuffer command, ApplyContext context) {
        if (command.equals(ByteBuffer.wrap(POISON))) throw new IllegalStateException("poisoned");
        onApply.run();
        count++;
        return reply();
    }

    @Override
    public byte[] query(ByteBuffer query) {
        onQuery.run();
        return reply();
    }

    private byte[] reply() {
        return ByteBuffer.allocate(Long.BYTES).putLong(count).array();
    }

    @Override
    public Snapshot snapshot() {
        byte[] image =
                ByteBuffer.allocate(Long.BYTES + paddingBytes).putLong(count).array();
        return out -> {
            onSnapshotWrite.run();
            out.write(image);
        };
    }

    @Override
    public void restore(InputStream in) throws IOException {
        count = ByteBuffer.wrap(in.readAllBytes()).getLong();
    }

    @Override
    public long durablePosition(long history) {
        onOpen.accept(history);
        return 0;
    }

    @Override
    public void close() {
        closed = true;
    }

    @Override
    public void restoreFromBackup(InputStream in, LongUnaryOperator forward) throws IOException {
        restore(in);
        movedTo = forward.applyAsLong(count);
    }
}
