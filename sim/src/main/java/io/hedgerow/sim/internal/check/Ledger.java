package io.hedgerow.sim.internal.check;

import io.hedgerow.api.ApplyContext;
import io.hedgerow.api.Snapshot;
import io.hedgerow.api.StateMachine;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.OptionalLong;
import java.util.function.Consumer;

/**
 * A state machine whose state is a digest of the commands so far, and which shows each step to the group's {@link
 * History}. Commands and queries are answered with the digest.
 */
public class Ledger implements StateMachine {
    /** @param stain what a bug has left, or 0. The digest of the commands goes on as if there were none. */
    record State(long position, long digest, long stain) {
        static final State EMPTY = new State(0, 0, 0);
    }

    /**
     * @param ownDisk is given the state now and then
     * @param mayThrow is called wherever the JVM could throw an error
     */
    record Surroundings(int snapshotBytes, Consumer<State> ownDisk, Runnable mayThrow, Quirks quirks) {}

    private static final int SAVE_EVERY = 7;
    private static final long LOUD_STAIN = 1;
    private static final long SILENT_STAIN = 2;

    private final String member;
    private final History history;
    private final Surroundings surroundings;
    private final long savedPosition;
    private State state;
    private boolean closed;

    /** Starts from what an earlier instance gave to its own disk, if that kept it. */
    Ledger(String member, History history, State saved, Surroundings surroundings) {
        this.member = member;
        this.history = history;
        this.surroundings = surroundings;
        this.savedPosition = saved.position;
        this.state = saved;
    }

    /** Whether a {@linkplain Quirks bug} has made it differ from the healthy ones. */
    public boolean isStained() {
        return state.stain != 0;
    }

    /** The position of the last command that it holds. */
    public long position() {
        return state.position;
    }

    /** Whether its replica has stopped, or has been dropped. */
    public boolean isClosed() {
        return closed;
    }

    static long digestIn(byte[] reply) {
        return ByteBuffer.wrap(reply).getLong();
    }

    @Override
    public byte[] apply(ByteBuffer command, ApplyContext context) {
        surroundings.mayThrow.run();
        long stain = surroundings
                .quirks
                .at(member, history, context.position())
                .map(Ledger::suffer)
                .orElse(state.stain);
        history.applied(member, context.position(), state.digest, command);
        state = new State(context.position(), History.digest(state.digest, command.getInt()), stain);
        if (state.position % SAVE_EVERY == 0) surroundings.ownDisk.accept(state);
        return query(command);
    }

    private static long suffer(Quirks.Effect effect) {
        return switch (effect) {
            case THROWS -> throw new IllegalStateException("a bug that was planted");
            case STAINS_REPLIES -> LOUD_STAIN;
            case STAINS_SILENTLY -> SILENT_STAIN;
        };
    }

    @Override
    public byte[] query(ByteBuffer query) {
        surroundings.mayThrow.run();
        int padding = state.stain == LOUD_STAIN ? 1 : 0;
        return ByteBuffer.allocate(Long.BYTES + padding).putLong(state.digest).array();
    }

    @Override
    public OptionalLong digest() {
        surroundings.mayThrow.run();
        return surroundings.quirks.offersDigests() ? OptionalLong.of(state.digest + state.stain) : OptionalLong.empty();
    }

    @Override
    public Snapshot snapshot() {
        surroundings.mayThrow.run();
        State frozen = state;
        return out -> out.write(image(frozen));
    }

    /** Padded, so that it takes several messages to send. */
    private byte[] image(State of) {
        surroundings.mayThrow.run();
        byte[] image = new byte[3 * Long.BYTES + surroundings.snapshotBytes];
        Arrays.fill(image, (byte) of.digest);
        return ByteBuffer.wrap(image)
                .putLong(of.position)
                .putLong(of.digest)
                .putLong(of.stain)
                .array();
    }

    @Override
    public void restore(InputStream in) throws IOException {
        ByteBuffer image = ByteBuffer.wrap(in.readAllBytes());
        State restored = new State(image.getLong(), image.getLong(), image.getLong());
        boolean intact = Arrays.equals(image.array(), image(restored));
        history.restored(member, restored.position, intact ? restored.digest : ~restored.digest);
        // What its disk held may be stained, and must not come back at the next start.
        if (restored.stain != state.stain) surroundings.ownDisk.accept(restored);
        state = restored;
    }

    @Override
    public void close() {
        closed = true;
    }

    @Override
    public long durablePosition(long historyId) {
        return savedPosition;
    }
}
