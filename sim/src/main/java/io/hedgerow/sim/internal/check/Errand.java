package io.hedgerow.sim.internal.check;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/**
 * A command for {@link Errands}.
 *
 * @param number tells it from all others; a timer's command has that of the one that set it
 * @param version the version of the machine that it needs
 * @param timer the id of the timer that it sets or cancels, or that has fired
 */
public record Errand(int number, Kind kind, int version, int timer, long delayMicros) {
    /** What it does beside publishing events. */
    public enum Kind {
        NOTHING,
        SET_TIMER,
        CANCEL_TIMER,
        RING
    }

    static Errand read(ByteBuffer in) {
        return new Errand(in.getInt(), Kind.valueOf(nameIn(in)), in.getInt(), in.getInt(), in.getLong());
    }

    public byte[] bytes() {
        byte[] name = kind.name().getBytes(StandardCharsets.US_ASCII);
        return ByteBuffer.allocate(3 * Integer.BYTES + 1 + name.length + Long.BYTES)
                .putInt(number)
                .put((byte) name.length)
                .put(name)
                .putInt(version)
                .putInt(timer)
                .putLong(delayMicros)
                .array();
    }

    /** The command of the timer that this sets. */
    Errand ring() {
        return new Errand(number, Kind.RING, 1, timer, 0);
    }

    Instant dueAfter(Instant time) {
        return time.plus(delayMicros, ChronoUnit.MICROS);
    }

    /** How many events it publishes, each of which is its own bytes. */
    int events() {
        return number % 3;
    }

    private static String nameIn(ByteBuffer in) {
        byte[] name = new byte[in.get()];
        in.get(name);
        return new String(name, StandardCharsets.US_ASCII);
    }
}
