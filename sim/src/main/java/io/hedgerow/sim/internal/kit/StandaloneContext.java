package io.hedgerow.sim.internal.kit;

import io.hedgerow.api.ApplyContext;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** The context of one command, with no group behind it. It only notes what the command asks for. */
final class StandaloneContext implements ApplyContext {
    private final Step step;
    private final boolean ownDisk;
    private final List<Effect> effects = new ArrayList<>();
    private boolean ended;

    StandaloneContext(Step step, boolean ownDisk) {
        this.step = step;
        this.ownDisk = ownDisk;
    }

    List<Effect> end() {
        ended = true;
        return effects;
    }

    @Override
    public long position() {
        return step.position();
    }

    @Override
    public Instant time() {
        requireCommand("context.time");
        return step.time();
    }

    @Override
    public int version() {
        requireCommand("context.version");
        return step.version();
    }

    @Override
    public void schedule(String id, Instant at, byte[] command) {
        note(
                "context.schedule",
                new Effect.Schedule(Objects.requireNonNull(id), Objects.requireNonNull(at), command.clone()));
    }

    @Override
    public void cancel(String id) {
        note("context.cancel", new Effect.Cancel(Objects.requireNonNull(id)));
    }

    @Override
    public void publish(byte[] event) {
        note("context.publish", new Effect.Publish(event.clone()));
    }

    private void note(String call, Effect effect) {
        requireCommand(call);
        if (ownDisk) throw new IllegalStateException(call + " is not for a machine that reports a durablePosition");
        effects.add(effect);
    }

    private void requireCommand(String call) {
        if (ended) throw new IllegalStateException(call + " works only while its command is being applied");
    }
}
