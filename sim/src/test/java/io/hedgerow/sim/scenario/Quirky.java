package io.hedgerow.sim.scenario;

import io.hedgerow.api.ApplyContext;
import io.hedgerow.api.Conflicts;
import io.hedgerow.api.Snapshot;
import io.hedgerow.api.StateMachine;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.OptionalLong;

/** Adds up one-byte commands, and goes wrong in whatever way its member's {@link Quirks} say. */
final class Quirky implements StateMachine {
    static final byte[] PLAIN = {1};

    /** Adds the member's skew, and replies with the total. */
    static final byte[] SKEWED = {2};

    /** Adds the member's skew, and replies with nothing. */
    static final byte[] QUIETLY_SKEWED = {3};

    /** Throws where the member is allergic to it. */
    static final byte[] RISKY = {4};

    /** Commutes with its like, and replies with nothing. */
    static final byte[] COMMUTING = {5};

    /** Commutes too, and throws where the member is allergic to it. */
    static final byte[] RISKY_COMMUTING = {6};

    /** What is peculiar to one member. It outlasts restarts, as the member's program and its own disk do. */
    static final class Quirks {
        long skew;
        boolean allergic;
        boolean digests;
        boolean forgetful;
        boolean durable;
        int version;
        long savedTotal;
        long savedPosition;
    }

    private final Quirks quirks;
    private long total;

    Quirky(Quirks quirks) {
        this.quirks = quirks;
        if (quirks.durable) total = quirks.savedTotal;
    }

    @Override
    public byte[] apply(ByteBuffer command, ApplyContext context) {
        byte kind = command.get();
        boolean risky = kind == RISKY[0] || kind == RISKY_COMMUTING[0];
        if (risky && quirks.allergic) throw new IllegalStateException("allergic");
        total += kind == SKEWED[0] || kind == QUIETLY_SKEWED[0] ? 1 + quirks.skew : 1;
        if (quirks.durable) {
            quirks.savedTotal = total;
            quirks.savedPosition = context.position();
        }
        return kind == QUIETLY_SKEWED[0] || commutes(kind) ? new byte[0] : query(command);
    }

    @Override
    public byte[] query(ByteBuffer query) {
        return ByteBuffer.allocate(Long.BYTES + quirks.version).putLong(total).array();
    }

    @Override
    public Snapshot snapshot() {
        long frozen = total;
        return out -> new DataOutputStream(out).writeLong(frozen);
    }

    @Override
    public void restore(InputStream in) throws IOException {
        total = quirks.forgetful ? 0 : new DataInputStream(in).readLong();
        quirks.savedTotal = total;
    }

    @Override
    public long durablePosition(long history) {
        return quirks.savedPosition;
    }

    @Override
    public Conflicts conflicts(ByteBuffer command) {
        return commutes(command.get(command.position())) ? Conflicts.NONE : Conflicts.ALL;
    }

    private static boolean commutes(byte kind) {
        return kind == COMMUTING[0] || kind == RISKY_COMMUTING[0];
    }

    @Override
    public OptionalLong digest() {
        return quirks.digests ? OptionalLong.of(total) : OptionalLong.empty();
    }

    @Override
    public int comparisonVersion() {
        return quirks.version;
    }
}
