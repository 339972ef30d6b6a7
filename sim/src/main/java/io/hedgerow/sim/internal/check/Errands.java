package io.hedgerow.sim.internal.check;

import io.hedgerow.api.ApplyContext;
import io.hedgerow.api.Snapshot;
import io.hedgerow.api.StateMachine;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A state machine that uses the time, timers, events and versions, and shows each step to an observer. Its state is the
 * number of its steps and a digest of them. It answers with the digest.
 */
public final class Errands implements StateMachine {
    /** The name of the machine, and of its group. */
    public static final String NAME = "errands";

    public static final int NEWEST_VERSION = 3;

    /** One command as a replica saw it. It has no time if it ran before the group could have any. */
    public record Step(
            long position, Errand errand, @Nullable Instant time, int version) {}

    /** Is told of each step, and how many came before it. */
    public interface Observer {
        void applied(int stepsBefore, Step step);
    }

    private final int version;
    private final boolean alwaysHasTime;
    private final Observer observer;
    private int steps;
    private long digest;

    /** Unless it {@code alwaysHasTime}, it waits for its second version, as a program must that began at format level 1. */
    public Errands(int version, boolean alwaysHasTime, Observer observer) {
        this.version = version;
        this.alwaysHasTime = alwaysHasTime;
        this.observer = observer;
    }

    @Override
    public byte[] apply(ByteBuffer command, ApplyContext context) {
        Errand errand = Errand.read(command);
        Instant time = alwaysHasTime || context.version() > 1 ? context.time() : null;
        observer.applied(steps++, new Step(context.position(), errand, time, context.version()));
        digest = History.digest(digest, errand.number());
        if (time != null) {
            String timer = "t" + errand.timer();
            if (errand.kind() == Errand.Kind.SET_TIMER)
                context.schedule(timer, errand.dueAfter(time), errand.ring().bytes());
            if (errand.kind() == Errand.Kind.CANCEL_TIMER) context.cancel(timer);
            for (int left = errand.events(); left > 0; left--) context.publish(errand.bytes());
        }
        return query(command);
    }

    @Override
    public byte[] query(ByteBuffer query) {
        return ByteBuffer.allocate(Long.BYTES).putLong(digest).array();
    }

    @Override
    public Snapshot snapshot() {
        byte[] frozen = ByteBuffer.allocate(Integer.BYTES + Long.BYTES)
                .putInt(steps)
                .putLong(digest)
                .array();
        return out -> out.write(frozen);
    }

    @Override
    public void restore(InputStream in) throws IOException {
        ByteBuffer image = ByteBuffer.wrap(in.readAllBytes());
        steps = image.getInt();
        digest = image.getLong();
    }

    @Override
    public int version() {
        return version;
    }
}
