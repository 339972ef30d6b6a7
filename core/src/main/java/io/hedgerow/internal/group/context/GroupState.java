package io.hedgerow.internal.group.context;

import io.hedgerow.api.Snapshot;
import io.hedgerow.internal.group.events.EventLog;
import io.hedgerow.internal.history.Stamp;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The replicated state that the runtime keeps for a group's machines from format level 2 on. It belongs to the apply
 * thread, except where a method says otherwise.
 */
public final class GroupState {
    public final Timers timers = new Timers();
    public final IdempotencyKeys keys = new IdempotencyKeys();
    public final EventLog events;

    private volatile long time = Stamp.NO_TIME;
    private volatile @Nullable Versions versions;
    private Stamp batchStamp = new Stamp(Stamp.NO_TIME, true, List.of());
    private boolean news;

    public GroupState(EventLog events) {
        this.events = events;
    }

    /** Takes the versions of machines that have just been made. */
    public void open(List<String> machines, List<Integer> own) {
        versions = Versions.initial(machines, own);
    }

    /** The group's time in microseconds since 1970, or {@link Stamp#NO_TIME}. For any thread. */
    public long time() {
        return time;
    }

    /** Null until the machines have been made. For any thread. */
    public @Nullable Versions versions() {
        return versions;
    }

    public int agreedVersion(int machine) {
        return Objects.requireNonNull(versions).agreed().get(machine);
    }

    /** The stamp of the batch that is being applied. One that has none counts as sent just now, at a time in doubt. */
    public Stamp batchStamp() {
        return batchStamp;
    }

    /** Takes in the stamp of a batch whose turn has come. */
    public void begin(@Nullable Stamp stamp) {
        batchStamp = stamp == null ? new Stamp(time, true, List.of()) : stamp;
        if (stamp == null) return;
        if (!stamp.versions().isEmpty()) {
            versions = Objects.requireNonNull(versions).raisedTo(stamp.versions());
            news = true;
        }
        if (stamp.micros() <= time) return;
        time = stamp.micros();
        keys.expire(time, stamp.disputed());
        news |= timers.earliest() <= time;
    }

    /** Removes the earliest timer and returns it, if it is due. */
    public Timers.@Nullable Timer takeDueTimer() {
        news = true;
        return timers.takeDue(time);
    }

    /** Whether, since the last call, anything has changed that the loop waits for. */
    public boolean takeNews() {
        boolean any = news;
        news = false;
        return any;
    }

    /** Whether no stamp has been taken in. There is then nothing to save, which keeps snapshots at format level 1. */
    public boolean isUnused() {
        return time == Stamp.NO_TIME;
    }

    public Snapshot freeze() {
        if (isUnused()) return out -> {};
        byte[] head = new Encoder()
                .varint(time)
                .list(Objects.requireNonNull(versions).agreed(), (version, out) -> out.i32(version))
                .toByteArray();
        List<Snapshot> parts = List.of(timers.freeze(), keys.freeze(), events.freeze());
        return out -> {
            out.write(head);
            for (Snapshot part : parts) part.writeTo(out);
        };
    }

    /** Replaces everything by what {@link #freeze} wrote, which runs to the end of the input. */
    public void restore(Decoder in) {
        Versions known = Objects.requireNonNull(versions);
        Versions initial = Versions.initial(known.machines(), known.own());
        timers.clear();
        keys.clear();
        events.clear();
        boolean unused = in.remaining() == 0;
        time = unused ? Stamp.NO_TIME : in.varint();
        versions = unused ? initial : initial.raisedTo(in.list(Decoder::i32));
        if (unused) return;
        timers.restore(in);
        keys.restore(in);
        events.restore(in);
    }

    void noteNews() {
        news = true;
    }
}
