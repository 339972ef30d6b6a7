package io.hedgerow.kv.internal;

import io.hedgerow.api.ApplyContext;
import io.hedgerow.api.Snapshot;
import io.hedgerow.api.StateMachine;
import io.hedgerow.kv.model.KeyValue;
import io.hedgerow.kv.model.Lease;
import io.hedgerow.kv.model.Op;
import io.hedgerow.kv.model.Outcome;
import io.hedgerow.kv.model.StoreException;
import io.hedgerow.kv.model.StoreException.Reason;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.LongUnaryOperator;

/**
 * The state machine: it applies each {@link Command} to a {@link State}, and publishes the next. Neither a command's effect
 * nor its reply depends on this member's heap or settings, and neither needs much more memory than the command adds to the
 * store.
 */
public final class Machine implements StateMachine {
    private static final Command.Kind[] KINDS = Command.Kind.values();

    /** Told of each new state, on the apply thread. */
    public interface Observer {
        /** A command led to this state, and granted, renewed, aged or ended these leases. */
        void applied(State state, List<Long> touchedLeases);

        /** A snapshot is being read, and takes so many bytes so far. The machine has let go of its own state. */
        default void restoring(long bytes) {}

        void restored(State state);

        /** A snapshot of this state is about to be written. The result is run when that is over. */
        default Runnable freezing(State state) {
            return () -> {};
        }
    }

    private final Observer observer;
    private final Handoff<Answer> answers;
    private final Handoff<State> states;
    private State state = State.empty();

    public Machine(Observer observer, Handoff<Answer> answers, Handoff<State> states) {
        this.observer = observer;
        this.answers = answers;
        this.states = states;
    }

    @Override
    public byte[] apply(ByteBuffer command, ApplyContext context) {
        Edit edit = new Edit(state);
        Output reply = new Output().flag(true);
        try {
            execute(new Input(command), edit, reply);
        } catch (StoreException refusal) {
            return new Output().flag(false).constant(refusal.reason()).take();
        }
        state = edit.after();
        observer.applied(state, edit.touchedLeases());
        return reply.take();
    }

    private void execute(Input in, Edit edit, Output reply) {
        Command.Kind kind = in.constant(KINDS);
        if (state.loader() != 0 && kind.compareTo(Command.Kind.SET_ALARM) < 0) throw new StoreException(Reason.LOADING);
        switch (kind) {
            case RUN -> run(in, edit, reply);
            case GRANT -> {
                Lease lease = withId(in.lease(), in.number());
                edit.grant(lease);
                edit.checkQuota(in.number());
                reply.lease(lease);
            }
            case RENEW -> {
                LeaseState held = edit.lease(in.number());
                edit.renew(held);
                reply.lease(held.lease());
            }
            case COMPACT -> edit.compact(in.number());
            case REVOKE -> edit.revoke(in.number());
            case EXPIRE -> {
                long id = in.number();
                if (edit.lease(id).renewal() == in.number()) edit.revoke(id);
            }
            case AGE ->
                in.list(from -> new LeaseAge(from.number(), from.number(), from.number()))
                        .forEach(edit::age);
            case SET_ALARM -> edit.setAlarm(in.number());
            case BEGIN_LOAD -> reply.number(beginLoad(edit));
            case LOAD -> load(in, edit);
            case FINISH_LOAD -> finishLoad(in, edit);
        }
        reply.number(edit.revision());
    }

    private void run(Input in, Edit edit, Output reply) {
        long quota = in.number();
        Op op = OpFormat.read(in, 0);
        OptionalLong ticket = in.lastWord();
        Handoff<Answer>.Slot caller = ticket.isPresent() ? answers.find(ticket.getAsLong()) : null;
        Operations operations = new Operations(edit, caller != null);
        Outcome outline = operations.run(op);
        edit.checkQuota(quota);
        long label = state.commands() + 1;
        if (ticket.isPresent()) reply.number(label);
        OpFormat.writeOutline(reply, outline);
        if (caller != null) caller.leave(label, operations.answer(outline));
    }

    private Lease withId(Lease lease, long seed) {
        if (lease.id() != 0) return lease;
        long id = ((seed + state.commands()) * 0x9e3779b97f4a7c15L) >>> 2;
        while (id == 0 || state.leases().get(id) != null) id++;
        return new Lease(id, lease.timeToLive());
    }

    private long beginLoad(Edit edit) {
        boolean used = state.revision() > 1 || state.leases().size() > 0;
        if (used && state.loader() == 0) throw new StoreException(Reason.NOT_EMPTY);
        long token = state.commands() + 1;
        edit.beginLoad(token);
        return token;
    }

    private void load(Input in, Edit edit) {
        checkLoader(in.number());
        for (Lease lease : in.list(Input::lease)) {
            if (lease.id() == 0) throw Input.malformed();
            edit.grant(lease);
        }
        for (KeyValue entry : in.list(Input::entry)) {
            if (entry.version() <= 0 || edit.keys().get(entry.key()) != null) throw Input.malformed();
            edit.insert(entry);
        }
        edit.checkQuota(in.number());
    }

    private void finishLoad(Input in, Edit edit) {
        checkLoader(in.number());
        long revision = in.number();
        if (revision < 1 || revision > Long.MAX_VALUE / 2) throw Input.malformed();
        for (KeyValue entry : state.keys()) {
            if (entry.modRevision() > revision) throw Input.malformed();
        }
        edit.finishLoad(revision);
    }

    private void checkLoader(long token) {
        if (token == 0 || token != state.loader()) throw new StoreException(Reason.LOAD_SUPERSEDED);
    }

    /** A query is a ticket, under which the state is left. The reading itself is done off the apply thread. */
    @Override
    public byte[] query(ByteBuffer query) {
        long ticket = new Input(query)
                .lastWord()
                .orElseThrow(() -> new UnsupportedOperationException("read through KeyValueStore"));
        Handoff<State>.Slot caller = states.find(ticket);
        if (caller != null) caller.leave(state.commands(), state);
        return ByteBuffer.allocate(Long.BYTES).putLong(state.commands()).array();
    }

    @Override
    public OptionalLong digest() {
        return OptionalLong.of(Hashes.of(state));
    }

    @Override
    public Snapshot snapshot() {
        State frozen = state;
        Runnable release = observer.freezing(frozen);
        return new Snapshot() {
            @Override
            public void writeTo(OutputStream out) throws IOException {
                SnapshotFormat.write(frozen, out);
            }

            @Override
            public void close() {
                release.run();
            }
        };
    }

    @Override
    public void restore(InputStream in) throws IOException {
        restoreFromBackup(in, LongUnaryOperator.identity());
    }

    @Override
    public void restoreFromBackup(InputStream in, LongUnaryOperator forward) throws IOException {
        state = State.empty();
        state = SnapshotFormat.read(in, observer::restoring);
        long revision = forward.applyAsLong(state.revision());
        // A half-loaded store has shown no revision, and gets one when a load finishes.
        if (revision > state.revision() && state.loader() == 0) {
            Edit edit = new Edit(state);
            edit.leapTo(revision);
            state = edit.after();
        }
        observer.restored(state);
    }
}
