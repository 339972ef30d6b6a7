package io.hedgerow.sim.internal.kit;

import io.hedgerow.api.ApplyContext;
import io.hedgerow.api.Snapshot;
import io.hedgerow.api.StateMachine;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.OptionalLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A user's machine on a simulated member, with all that it does noted in a journal. */
final class RecordedMachine implements StateMachine {
    private final String member;
    private final Instance instance;
    private final Journal journal;
    private final int version;
    private @Nullable Step last;

    /** It claims the given version, so that the newest code can stand for an earlier release. */
    RecordedMachine(String member, Instance instance, Journal journal, int version) {
        this.member = member;
        this.instance = instance;
        this.journal = journal;
        this.version = version;
    }

    /** The position of its state, or 0 if it has applied no command since it was made or restored. */
    long position() {
        return last == null ? 0 : last.position();
    }

    void noteState(Subject subject) {
        if (last == null) return;
        try {
            journal.saw(member, last, subject.stateOf(instance));
        } catch (Mismatch failure) {
            journal.threw(member, last, failure);
        }
    }

    @Override
    public byte[] apply(ByteBuffer command, ApplyContext context) {
        byte[] bytes = new byte[command.remaining()];
        command.duplicate().get(bytes);
        Step step = new Step(context.position(), context.time(), context.version(), bytes);
        last = step;
        Applied applied = watch("apply", () -> instance.apply(step, command));
        journal.applied(member, step, applied);
        for (Effect effect : applied.effects()) {
            if (effect instanceof Effect.Schedule timer) context.schedule(timer.id(), timer.at(), timer.command());
            if (effect instanceof Effect.Cancel cancel) context.cancel(cancel.id());
            if (effect instanceof Effect.Publish publish) context.publish(publish.event());
        }
        return applied.reply();
    }

    @Override
    public byte[] query(ByteBuffer query) {
        return instance.machine().query(query);
    }

    @Override
    public Snapshot snapshot() {
        Snapshot view = watch("snapshot", instance.machine()::snapshot);
        return new Snapshot() {
            private boolean released;

            @Override
            public void writeTo(OutputStream out) throws IOException {
                released = true;
                out.write(watch("writeTo", () -> Instance.write(view)));
            }

            @Override
            public void close() {
                if (!released) view.close();
                released = true;
            }
        };
    }

    @Override
    public void restore(InputStream in) throws IOException {
        byte[] snapshot =
                in.readAllBytes(); // outside the watch, since the simulated disk's failures are not the machine's
        last = null;
        watch("restore", () -> {
            instance.restore(snapshot);
            return instance;
        });
        journal.restored();
    }

    @Override
    public int version() {
        return version;
    }

    @Override
    public OptionalLong digest() {
        return watch("digest", instance.machine()::digest);
    }

    @Override
    public void close() {
        instance.close();
    }

    private <T> T watch(String method, Supplier<T> call) {
        try {
            return Mismatch.guard(method, call);
        } catch (Mismatch failure) {
            journal.threw(member, last, failure);
            throw failure;
        }
    }
}
