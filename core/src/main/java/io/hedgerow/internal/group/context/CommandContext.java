package io.hedgerow.internal.group.context;

import io.hedgerow.api.ApplyContext;
import io.hedgerow.api.Published;
import io.hedgerow.internal.wire.Levels;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.TimeUnit;
import java.util.zip.CRC32C;

/** The {@link ApplyContext} of one command after another. It belongs to the apply thread. */
public final class CommandContext implements ApplyContext {
    /** The position of a command that may be applied out of order. */
    public static final long NO_POSITION = 0;

    private static final int OUTSIDE = -1;
    private static final int SCHEDULE = 1;
    private static final int CANCEL = 2;
    private static final int PUBLISH = 3;

    private final GroupState state;
    private final CRC32C effects = new CRC32C();
    private int machine = OUTSIDE;
    private long position;
    private boolean ownDisk;
    private int published;

    public CommandContext(GroupState state) {
        this.state = state;
    }

    public void begin(int itsMachine, long itsPosition, boolean machineHasOwnDisk) {
        machine = itsMachine;
        position = itsPosition;
        ownDisk = machineHasOwnDisk;
        published = 0;
        effects.reset();
    }

    /** Ends the command. Returns a checksum of its timers and events for replicas to compare, which is 0 for none. */
    public long end() {
        machine = OUTSIDE;
        return effects.getValue();
    }

    @Override
    public long position() {
        return position;
    }

    @Override
    public Instant time() {
        requireTime("context.time");
        return Instant.EPOCH.plus(state.time(), ChronoUnit.MICROS);
    }

    @Override
    public int version() {
        requireCommand("context.version");
        return state.agreedVersion(machine);
    }

    @Override
    public void schedule(String id, Instant at, byte[] command) {
        requireEffects("context.schedule");
        byte[] name = id.getBytes(StandardCharsets.UTF_8);
        long due = microsNotBefore(at);
        note(SCHEDULE, name);
        effects.update(ByteBuffer.allocate(Long.BYTES).putLong(due).array());
        effects.update(command);
        state.timers.set(machine, name, due, command.clone());
    }

    @Override
    public void cancel(String id) {
        requireEffects("context.cancel");
        byte[] name = id.getBytes(StandardCharsets.UTF_8);
        note(CANCEL, name);
        state.timers.cancel(machine, name);
    }

    @Override
    public void publish(byte[] event) {
        requireEffects("context.publish");
        note(PUBLISH, event);
        state.events.add(machine, new Published<>(position, published++, event.clone()));
    }

    private void note(int effect, byte[] bytes) {
        effects.update(effect);
        effects.update(bytes);
        state.noteNews();
    }

    /** Rounds up, so that no timer is early. An instant beyond the range, such as {@link Instant#MAX}, never comes. */
    private static long microsNotBefore(Instant at) {
        if (at.isBefore(Instant.EPOCH)) return 0;
        long ofSeconds = TimeUnit.SECONDS.toMicros(at.getEpochSecond());
        long micros = ofSeconds + (at.getNano() + 999) / 1000;
        return micros < ofSeconds ? Timers.NONE : micros;
    }

    private void requireCommand(String call) {
        if (machine == OUTSIDE)
            throw new IllegalStateException(call + " works only while its command is being applied");
    }

    private void requireTime(String call) {
        requireCommand(call);
        if (position == NO_POSITION) {
            throw new IllegalStateException(
                    call + " needs the command's place in the order, so that command must declare Conflicts.ALL");
        }
        if (state.isUnused()) {
            throw new IllegalStateException(Levels.lacksSecond(call)
                    + ", and skip this command, which was logged before. To add time, timers or events to a running"
                    + " program, raise the machine's version() and use them only once context.version() shows it");
        }
    }

    /** After a restart such a machine is not given its saved commands again, so what they did here would be lost. */
    private void requireEffects(String call) {
        requireTime(call);
        if (ownDisk) throw new IllegalStateException(call + " is not for a machine that reports a durablePosition");
    }
}
