package io.hedgerow.kv.internal;

import io.hedgerow.api.ApplyContext;
import io.hedgerow.api.DiskStateMachine;
import io.hedgerow.api.Folder;
import io.hedgerow.api.Snapshot;
import io.hedgerow.kv.engine.Engine;
import io.hedgerow.kv.internal.rows.RowWriter;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** A {@link Machine} over an engine that keeps its rows in files. It publishes once for each batch of commands. */
public final class DiskMachine implements DiskStateMachine {
    private record Opened(Engine engine, Machine machine) {}

    private final Engine.Opener opener;
    private final Machine.Observer observer;
    private final Handoff<Answer> answers;
    private final Handoff<State> states;
    private volatile @Nullable Opened opened;
    private long position;
    private boolean closed;

    public DiskMachine(
            Engine.Opener opener, Machine.Observer observer, Handoff<Answer> answers, Handoff<State> states) {
        this.opener = opener;
        this.observer = observer;
        this.answers = answers;
        this.states = states;
    }

    @Override
    public void belongTo(long history) {
        observer.belongTo(history);
    }

    @Override
    public long open(Optional<Folder> checkpoint, Folder work) throws IOException {
        Engine engine = opener.open(checkpoint, work);
        try {
            Machine machine = new Machine(observer, answers, states, new RowWriter(engine, work::reportDamage));
            if (checkpoint.isPresent()) position = machine.resume();
            machine.announce();
            opened = new Opened(engine, machine);
            return position;
        } finally {
            if (opened == null) engine.close();
        }
    }

    @Override
    public byte[] apply(ByteBuffer command, ApplyContext context) {
        return opened().machine().applyInBatch(command);
    }

    @Override
    public void endBatch(long reached) {
        opened().machine().publish();
        position = reached;
    }

    @Override
    public void prepareCheckpoint() throws IOException {
        opened().engine().prepareCheckpoint();
    }

    @Override
    public void checkpoint(Folder target) throws IOException {
        Opened both = opened();
        // The sweep must not write meanwhile.
        synchronized (both.machine()) {
            both.machine().save(position);
            both.engine().checkpoint(target);
        }
    }

    @Override
    public byte[] query(ByteBuffer query) {
        return opened().machine().query(query);
    }

    @Override
    public OptionalLong digest() {
        return opened().machine().digest();
    }

    @Override
    public Snapshot snapshot() {
        return opened().machine().snapshot();
    }

    @Override
    public void restore(InputStream in) throws IOException {
        opened().machine().restore(in);
    }

    @Override
    public void restoreFromBackup(InputStream in, LongUnaryOperator forward) throws IOException {
        opened().machine().restoreFromBackup(in, forward);
    }

    @Override
    public void close() {
        Opened both = opened;
        if (both == null || closed) return;
        closed = true;
        both.machine().close();
        try {
            observer.closing();
        } finally {
            both.engine().close();
        }
    }

    private Opened opened() {
        return Objects.requireNonNull(opened, "the machine has not been opened");
    }
}
