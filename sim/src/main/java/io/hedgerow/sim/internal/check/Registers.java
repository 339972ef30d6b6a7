package io.hedgerow.sim.internal.check;

import io.hedgerow.api.ApplyContext;
import io.hedgerow.api.Conflicts;
import io.hedgerow.api.Snapshot;
import io.hedgerow.api.StateMachine;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.OptionalLong;

/**
 * A state machine for groups that commit out of order. A command stirs one register, stirs none, or stirs all; it
 * declares its conflicts accordingly, and its reply shows everything that it was promised to find in order.
 */
public final class Registers implements StateMachine {
    /** The name under which it is registered. */
    public static final String NAME = "registers";

    /** A command's target is a register below this number, {@link #NO_REGISTER} or {@link #ALL_REGISTERS}. */
    public static final int COUNT = 8;

    public static final int NO_REGISTER = -1;
    public static final int ALL_REGISTERS = -2;

    /** What a query answers and a snapshot holds. */
    record State(long[] registers, BitSet applied) {
        static State of(byte[] image) {
            ByteBuffer in = ByteBuffer.wrap(image);
            long[] registers = new long[COUNT];
            Arrays.setAll(registers, index -> in.getLong());
            return new State(registers, BitSet.valueOf(in));
        }

        byte[] image() {
            byte[] numbers = applied.toByteArray();
            ByteBuffer out = ByteBuffer.allocate(COUNT * Long.BYTES + numbers.length);
            for (long register : registers) out.putLong(register);
            return out.put(numbers).array();
        }
    }

    private final String member;
    private final CommutingHistory history;
    private State state = new State(new long[COUNT], new BitSet());

    Registers(String member, CommutingHistory history) {
        this.member = member;
        this.history = history;
    }

    static byte[] command(int number, int target) {
        return ByteBuffer.allocate(2 * Integer.BYTES)
                .putInt(target)
                .putInt(number)
                .array();
    }

    @Override
    public Conflicts conflicts(ByteBuffer command) {
        int target = command.getInt();
        if (target == ALL_REGISTERS) return Conflicts.ALL;
        return target == NO_REGISTER ? Conflicts.NONE : Conflicts.onKey(target);
    }

    @Override
    public byte[] apply(ByteBuffer command, ApplyContext context) {
        int target = command.getInt();
        int number = command.getInt();
        long seen =
                target == ALL_REGISTERS ? context.position() + state.applied().hashCode() : context.position();
        long[] registers = state.registers();
        for (int index = 0; index < COUNT; index++) {
            if (target != index && target != ALL_REGISTERS) continue;
            registers[index] = History.digest(registers[index], number);
            seen = 31 * seen + registers[index];
        }
        history.applied(member, number, state.applied(), seen);
        state.applied().set(number);
        return ByteBuffer.allocate(Long.BYTES).putLong(seen).array();
    }

    @Override
    public byte[] query(ByteBuffer query) {
        return state.image();
    }

    @Override
    public OptionalLong digest() {
        return OptionalLong.of(
                31L * Arrays.hashCode(state.registers()) + state.applied().hashCode());
    }

    @Override
    public Snapshot snapshot() {
        byte[] frozen = state.image();
        return out -> out.write(frozen);
    }

    @Override
    public void restore(InputStream in) throws IOException {
        state = State.of(in.readAllBytes());
    }
}
