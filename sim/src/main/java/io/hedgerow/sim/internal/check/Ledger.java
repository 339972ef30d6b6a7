package io.hedgerow.sim.internal.check;

import io.hedgerow.api.ApplyContext;
import io.hedgerow.api.Snapshot;
import io.hedgerow.api.StateMachine;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Consumer;

/**
 * A state machine whose state is a digest of the commands so far, and which shows each step to the group's {@link
 * History}. Commands and queries are answered with the digest.
 */
public final class Ledger implements StateMachine {
    /** A ledger's state. */
    record State(long position, long digest) {
        static final State EMPTY = new State(0, 0);
    }

    private static final int SAVE_EVERY = 7;

    private final String member;
    private final History history;
    private final int snapshotBytes;
    private final Consumer<State> ownDisk;
    private final Runnable mayThrow;
    private final long savedPosition;
    private State state;

    /** Starts from what an earlier instance gave to {@code ownDisk}, if that kept it. */
    Ledger(String member, History history, int snapshotBytes, State saved, Consumer<State> ownDisk, Runnable mayThrow) {
        this.mayThrow = mayThrow;
        this.member = member;
        this.history = history;
        this.snapshotBytes = snapshotBytes;
        this.ownDisk = ownDisk;
        this.savedPosition = saved.position;
        this.state = saved;
    }

    /** The position of the last command that it holds. */
    public long position() {
        return state.position;
    }

    static long digestIn(byte[] reply) {
        return ByteBuffer.wrap(reply).getLong();
    }

    @Override
    public byte[] apply(ByteBuffer command, ApplyContext context) {
        mayThrow.run();
        history.applied(member, context.position(), state.digest, command);
        state = new State(context.position(), History.digest(state.digest, command.getInt()));
        if (state.position % SAVE_EVERY == 0) ownDisk.accept(state);
        return query(command);
    }

    @Override
    public byte[] query(ByteBuffer query) {
        mayThrow.run();
        return ByteBuffer.allocate(Long.BYTES).putLong(state.digest).array();
    }

    @Override
    public Snapshot snapshot() {
        mayThrow.run();
        State frozen = state;
        return out -> out.write(image(frozen));
    }

    /** Padded, so that it takes several messages to send. */
    private byte[] image(State of) {
        mayThrow.run();
        byte[] image = new byte[2 * Long.BYTES + snapshotBytes];
        Arrays.fill(image, (byte) of.digest);
        return ByteBuffer.wrap(image).putLong(of.position).putLong(of.digest).array();
    }

    @Override
    public void restore(InputStream in) throws IOException {
        ByteBuffer image = ByteBuffer.wrap(in.readAllBytes());
        State restored = new State(image.getLong(), image.getLong());
        boolean intact = Arrays.equals(image.array(), image(restored));
        history.restored(member, restored.position, intact ? restored.digest : ~restored.digest);
        state = restored;
    }

    @Override
    public long durablePosition(long historyId) {
        return savedPosition;
    }
}
