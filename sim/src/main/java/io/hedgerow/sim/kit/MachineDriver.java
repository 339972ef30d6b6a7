package io.hedgerow.sim.kit;

import io.hedgerow.api.Published;
import io.hedgerow.api.StateMachine;
import io.hedgerow.sim.internal.kit.Applied;
import io.hedgerow.sim.internal.kit.Effect;
import io.hedgerow.sim.internal.kit.Instance;
import io.hedgerow.sim.internal.kit.Step;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Supplier;

/**
 * Runs one state machine with no cluster, for unit tests. Time begins at the start of 2030, and passes only in {@link
 * #advance}. Whatever the machine throws is passed on. It is for one thread.
 *
 * <pre>{@code
 * MachineDriver driver = MachineDriver.of(Reminders::new);
 * driver.apply(remindInAnHour);
 * driver.advance(Duration.ofHours(1));
 * assertEquals(1, driver.events().size());
 * }</pre>
 *
 * @see TypedDriver
 */
public final class MachineDriver implements AutoCloseable {
    private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");
    private static final int MAX_FIRINGS_AT_ONE_TIME = 100_000;

    private record Timer(String id, Instant due, long sequence, byte[] command) {}

    private final Supplier<? extends StateMachine> factory;
    private final Map<String, Timer> timersById = new HashMap<>();
    private final NavigableSet<Timer> timersByTime =
            new TreeSet<>(Comparator.comparing(Timer::due).thenComparingLong(Timer::sequence));
    private final List<Published<byte[]>> events = new ArrayList<>();
    private Instance instance;
    private Instant time = START;
    private long position;
    private long timersSet;
    private int version;

    private MachineDriver(Supplier<? extends StateMachine> factory) {
        this.factory = factory;
        instance = new Instance(factory.get());
        version = instance.version();
    }

    /** Makes a machine, in a group that has agreed on that machine's own version. */
    public static MachineDriver of(Supplier<? extends StateMachine> factory) {
        return new MachineDriver(factory);
    }

    /** Applies a command at the next position, and returns its reply. It fires no timer, not even one that is due. */
    public byte[] apply(byte[] command) {
        Applied applied = instance.apply(new Step(++position, time, version, command.clone()));
        int index = 0;
        for (Effect effect : applied.effects()) {
            if (effect instanceof Effect.Schedule timer) set(timer);
            if (effect instanceof Effect.Cancel cancel) remove(cancel.id());
            if (effect instanceof Effect.Publish publish)
                events.add(new Published<>(position, index++, publish.event()));
        }
        return applied.reply();
    }

    public byte[] query(byte[] query) {
        return instance.query(query);
    }

    /**
     * Moves the time ahead, and fires each timer on the way at its own time, those that timers set included.
     *
     * @throws IllegalStateException if timers keep setting others that are due at once
     */
    public MachineDriver advance(Duration duration) {
        if (duration.isNegative()) throw new IllegalArgumentException("time never goes back, not by " + duration);
        Instant end = time.plus(duration).truncatedTo(ChronoUnit.MICROS);
        long setBeforeThisTime = timersSet;
        int chained = 0;
        while (!timersByTime.isEmpty() && !timersByTime.first().due.isAfter(end)) {
            Timer timer = timersByTime.first();
            if (timer.due.isAfter(time)) {
                time = roundedUp(timer.due);
                setBeforeThisTime = timersSet;
                chained = 0;
            } else if (timer.sequence > setBeforeThisTime && ++chained > MAX_FIRINGS_AT_ONE_TIME) {
                throw new IllegalStateException("timers such as '" + timer.id + "' fire without end at " + time);
            }
            remove(timer.id);
            apply(timer.command);
        }
        time = end;
        return this;
    }

    /** Sets the version that the group has agreed on, from 1 to the machine's own. */
    public MachineDriver version(int agreed) {
        if (agreed < 1 || agreed > instance.version()) {
            throw new IllegalArgumentException("the version must be from 1 to " + instance.version() + ": " + agreed);
        }
        version = agreed;
        return this;
    }

    /** Replaces the machine by a new one that has restored its snapshot. Timers stay set, as they do in a group. */
    public MachineDriver restart() {
        byte[] snapshot = instance.save();
        instance.close();
        instance = new Instance(factory.get());
        instance.restore(snapshot);
        return this;
    }

    public int version() {
        return version;
    }

    public Instant time() {
        return time;
    }

    /** The position of the last command, or 0. A timer that fires takes one too. */
    public long position() {
        return position;
    }

    /** Every event so far, oldest first. */
    public List<Published<byte[]>> events() {
        return List.copyOf(events);
    }

    /** When each timer is due, by its id, in the order in which they will fire. */
    public Map<String, Instant> timers() {
        Map<String, Instant> due = new LinkedHashMap<>();
        for (Timer timer : timersByTime) due.put(timer.id, timer.due);
        return Collections.unmodifiableMap(due);
    }

    /** Closes the machine. */
    @Override
    public void close() {
        instance.close();
    }

    private void set(Effect.Schedule request) {
        remove(request.id());
        Timer timer = new Timer(request.id(), request.at(), ++timersSet, request.command());
        timersById.put(timer.id, timer);
        timersByTime.add(timer);
    }

    private void remove(String id) {
        Timer timer = timersById.remove(id);
        if (timer != null) timersByTime.remove(timer);
    }

    /** A group's time is in microseconds, and no timer fires early. */
    private static Instant roundedUp(Instant due) {
        return due.plusNanos(999).truncatedTo(ChronoUnit.MICROS);
    }
}
