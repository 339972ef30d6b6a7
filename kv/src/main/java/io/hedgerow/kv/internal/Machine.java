package io.hedgerow.kv.internal;

import io.hedgerow.api.ApplyContext;
import io.hedgerow.api.Snapshot;
import io.hedgerow.api.StateMachine;
import io.hedgerow.kv.auth.Accounts;
import io.hedgerow.kv.auth.Caller;
import io.hedgerow.kv.auth.Rights;
import io.hedgerow.kv.engine.EngineClosedException;
import io.hedgerow.kv.engine.MemoryEngine;
import io.hedgerow.kv.internal.codec.AccountFormat;
import io.hedgerow.kv.internal.codec.Input;
import io.hedgerow.kv.internal.codec.Output;
import io.hedgerow.kv.internal.rows.Change;
import io.hedgerow.kv.internal.rows.Layout;
import io.hedgerow.kv.internal.rows.RowWriter;
import io.hedgerow.kv.internal.rows.Scan;
import io.hedgerow.kv.internal.rows.Sweep;
import io.hedgerow.kv.internal.rows.Tables;
import io.hedgerow.kv.internal.tree.Tree;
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
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongUnaryOperator;

/**
 * The state machine: it applies each {@link Command} to the rows of an engine, and publishes a {@link State}. Neither a
 * command's effect nor its reply depends on this member's engine, heap or settings, and neither needs much more memory than the
 * command itself.
 *
 * <p>Its lock is shared only with the {@link Sweeper}, which takes it between commands.
 */
public final class Machine implements StateMachine {
    private static final Command.Kind[] KINDS = Command.Kind.values();

    /** The replica that the machine serves. It is called with the machine's lock held, and must retain a state to keep it. */
    public interface Observer {
        /** The machine will follow this history. Throwing refuses it. */
        default void belongTo(long history) {}

        /** Commands led to this state, and granted, renewed, aged or ended these leases. */
        void applied(State state, List<Long> touchedLeases);

        /** A snapshot is being read, and takes so many bytes so far. The machine has let go of its own state. */
        default void restoring(long bytes) {}

        /** This state came from a snapshot or a checkpoint. */
        void restored(State state);

        /** The engine is about to close, and with it the rows of every state that the machine has published. */
        default void closing() {}

        /** Whether recent events are worth keeping in memory. */
        default boolean isWatched() {
            return true;
        }

        /** Runs a step of the sweep, which may wait for the disk, after a delay and never inside this call. */
        void sweepLater(long delayNanos, Runnable step);
    }

    private final Observer observer;
    private final Handoff<Answer> answers;
    private final Handoff<State> states;
    private final RowWriter writer;
    private final Sweeper sweeper;
    private final List<Long> touchedLeases = new ArrayList<>();
    private Counters counters = new Counters();
    private Tree<Long, LeaseState> leases = Tree.byNumber();
    private RecentEvents recent = new RecentEvents(0);
    private boolean unpublished;

    /** A machine on the heap. */
    public Machine(Observer observer, Handoff<Answer> answers, Handoff<State> states) {
        this(observer, answers, states, new RowWriter(new MemoryEngine(), damage -> {}));
    }

    Machine(Observer observer, Handoff<Answer> answers, Handoff<State> states, RowWriter writer) {
        this.observer = observer;
        this.answers = answers;
        this.states = states;
        this.writer = writer;
        sweeper = new Sweeper(this, observer::sweepLater, this::state, this::deleteSwept);
    }

    @Override
    public synchronized void belongTo(long history) {
        observer.belongTo(history);
    }

    @Override
    public synchronized byte[] apply(ByteBuffer command, ApplyContext context) {
        byte[] reply = applyInBatch(command);
        publish();
        return reply;
    }

    /** Readers see its effect only after {@link #publish}. */
    synchronized byte[] applyInBatch(ByteBuffer command) {
        sweeper.rethrowFailure();
        try {
            return applyOrRefuse(command);
        } catch (RuntimeException | Error failure) {
            // The command is half done, and a step of the sweep would show that to readers.
            sweeper.stop();
            throw failure;
        }
    }

    private byte[] applyOrRefuse(ByteBuffer command) {
        try {
            Input in = new Input(command);
            Command.Kind kind = in.constant(KINDS);
            if (kind != Command.Kind.FROM) return applyFrom(Caller.ANONYMOUS, kind, in);
            return applyFrom(new Caller(in.bytes(), in.number()), in.constant(KINDS), in);
        } catch (StoreException refusal) {
            return new Output().flag(false).constant(refusal.reason()).take();
        }
    }

    private byte[] applyFrom(Caller caller, Command.Kind kind, Input in) {
        // Waiting watches must first be shown the events that a compaction drops, or idle ones would fail.
        if (kind == Command.Kind.COMPACT) publish();
        Output reply = new Output().flag(true);
        try (Edit edit = new Edit(counters, leases, writer)) {
            try {
                execute(kind, rightsFor(kind, caller), in, edit, reply);
            } catch (StoreException refusal) {
                edit.drop();
                throw refusal;
            }
            accept(edit);
        }
        writer.flushIfLarge();
        return reply.take();
    }

    /** Rights are judged here, in the order of the log, so one that was revoked lets no later command through. */
    private Rights rightsFor(Command.Kind kind, Caller caller) {
        Accounts accounts = counters.accounts;
        return switch (kind) {
            case EXPIRE, AGE -> accounts.rightsOf(Caller.OWNER);
            case RUN, GRANT, RENEW, REVOKE -> accounts.rightsOf(caller);
            default -> {
                accounts.requireRoot(caller);
                yield accounts.rightsOf(caller);
            }
        };
    }

    private void accept(Edit edit) {
        if (edit.revision() != counters.revision) {
            List<Change> changes = observer.isWatched() ? edit.changes() : null;
            if (changes == null) recent.skip(edit.revision());
            else recent.add(changes);
        }
        counters = edit.after();
        leases = edit.leases();
        touchedLeases.addAll(edit.touchedLeases());
        unpublished = true;
    }

    /** Gives the engine what has changed, and then shows it to readers. */
    synchronized void publish() {
        if (!unpublished) return;
        writer.flush();
        unpublished = false;
        List<Long> touched = List.copyOf(touchedLeases);
        touchedLeases.clear();
        observer.applied(state(), touched);
        sweeper.wake(counters.compacted);
    }

    private State state() {
        return new State(counters, leases, writer.rows(), recent);
    }

    private void deleteSwept(List<byte[]> doomed) {
        for (byte[] row : doomed) writer.set(row, null);
        // A batch that is under way takes them along. Otherwise readers need a new view, or the old would keep the
        // rows.
        if (unpublished) return;
        unpublished = true;
        publish();
    }

    private void execute(Command.Kind kind, Rights rights, Input in, Edit edit, Output reply) {
        Clearance clearance = new Clearance(rights, edit.tablesBefore());
        if (counters.loader != 0 && kind.compareTo(Command.Kind.SET_ALARM) < 0)
            throw new StoreException(Reason.LOADING);
        switch (kind) {
            case RUN -> run(in, clearance, edit, reply);
            case GRANT -> {
                Lease lease = withId(in.lease(), in.number());
                edit.grant(lease);
                edit.checkQuota(in.number());
                reply.lease(lease);
            }
            case RENEW -> {
                Lease lease = edit.lease(in.number()).lease();
                clearance.toChangeLease(lease.id());
                edit.renew(lease);
                reply.lease(lease);
            }
            case COMPACT -> edit.compact(in.number());
            case REVOKE -> {
                long id = in.number();
                clearance.toChangeLease(id);
                edit.revoke(id);
            }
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
            case FINISH_LOAD, FINISH_LOAD_WITH_ACCOUNTS -> finishLoad(in, edit, kind != Command.Kind.FINISH_LOAD);
            case CHANGE_ACCOUNTS -> edit.after().setAccounts(counters.accounts.after(AccountFormat.readChange(in)));
            case FROM -> throw Input.malformed();
        }
        reply.number(edit.revision());
    }

    private void run(Input in, Clearance clearance, Edit edit, Output reply) {
        long quota = in.number();
        Op op = OpFormat.read(in, 0);
        clearance.toRun(op);
        OptionalLong ticket = in.lastWord();
        Handoff<Answer>.Slot caller = ticket.isPresent() ? answers.find(ticket.getAsLong()) : null;
        Answer answer = caller == null ? null : new Answer();
        Outcome outline;
        try {
            outline = new Operations(edit, answer).run(op);
            edit.checkQuota(quota);
        } catch (RuntimeException failure) {
            if (answer != null) answer.release();
            throw failure;
        }
        long label = counters.commands + 1;
        if (ticket.isPresent()) reply.number(label);
        OpFormat.writeOutline(reply, outline);
        if (caller == null || answer == null) return;
        answer.finish(outline);
        caller.leave(label, answer);
    }

    private Lease withId(Lease lease, long seed) {
        if (lease.id() != 0) return lease;
        long id = ((seed + counters.commands) * 0x9e3779b97f4a7c15L) >>> 2;
        while (id == 0 || leases.get(id) != null) id++;
        return new Lease(id, lease.timeToLive());
    }

    private long beginLoad(Edit edit) {
        boolean used = counters.revision > 1 || leases.size() > 0;
        if (used && counters.loader == 0) throw new StoreException(Reason.NOT_EMPTY);
        long token = counters.commands + 1;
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
            if (entry.version() <= 0) throw Input.malformed();
            edit.carry(entry);
            if (entry.lease() != 0) edit.lease(entry.lease());
        }
        edit.checkQuota(in.number());
    }

    private void finishLoad(Input in, Edit edit, boolean withAccounts) {
        checkLoader(in.number());
        long revision = in.number();
        if (revision < 1 || revision > Long.MAX_VALUE / 2) throw Input.malformed();
        if (withAccounts) edit.after().setAccounts(counters.accounts.replacedBy(AccountFormat.read(in)));
        edit.finishLoad(revision);
    }

    private void checkLoader(long token) {
        if (token == 0 || token != counters.loader) throw new StoreException(Reason.LOAD_SUPERSEDED);
    }

    /** A query is a ticket, under which the state is left. The reading itself is done off the apply thread. */
    @Override
    public synchronized byte[] query(ByteBuffer query) {
        long ticket = new Input(query)
                .lastWord()
                .orElseThrow(() -> new UnsupportedOperationException("read through KeyValueStore"));
        Handoff<State>.Slot caller = states.find(ticket);
        if (caller != null) caller.leave(counters.commands, state().retain());
        return ByteBuffer.allocate(Long.BYTES).putLong(counters.commands).array();
    }

    @Override
    public synchronized OptionalLong digest() {
        return OptionalLong.of(Hashes.of(counters));
    }

    @Override
    public synchronized Snapshot snapshot() {
        State frozen = state().retain();
        AtomicBoolean closed = new AtomicBoolean();
        return new Snapshot() {
            @Override
            public void writeTo(OutputStream out) throws IOException {
                if (closed.get() || !frozen.rows().tryRetain()) throw new IOException("the snapshot is closed");
                try {
                    SnapshotFormat.write(frozen, out);
                } catch (EngineClosedException gone) {
                    throw new IOException("the store was closed while its snapshot was written", gone);
                } finally {
                    frozen.release();
                }
            }

            @Override
            public void close() {
                if (!closed.getAndSet(true)) frozen.release();
            }
        };
    }

    @Override
    public void restore(InputStream in) throws IOException {
        restoreFromBackup(in, LongUnaryOperator.identity());
    }

    @Override
    public synchronized void restoreFromBackup(InputStream in, LongUnaryOperator forward) throws IOException {
        writer.clear();
        adopt(new Counters(), Tree.byNumber(), Sweep.NONE);
        Edit read = SnapshotFormat.read(in, writer, observer::restoring);
        long revision = forward.applyAsLong(read.revision());
        // A half-loaded store has shown no revision, and gets one when a load finishes.
        if (revision > read.revision() && read.after().loader == 0) {
            try (Edit leap = new Edit(read.after(), read.leases(), writer)) {
                leap.leapTo(revision);
                Accounts restored = leap.after().accounts;
                if (restored.wereUsed()) leap.after().setAccounts(restored.leaptTo(revision));
                read = leap;
            }
        }
        adopt(read.after(), read.leases(), Sweep.NONE);
        announce();
    }

    /** Takes its state from rows that {@link #save} completed, and returns their position. */
    synchronized long resume() {
        Tables tables = new Tables(writer.rows());
        Saved saved = tables.counters(Saved::read);
        Tree<Long, LeaseState> found = Tree.byNumber();
        try (Scan<LeaseState> each = tables.leases(LeaseState::read)) {
            for (LeaseState held = each.next(); held != null; held = each.next())
                found = found.with(held.lease().id(), held);
        }
        adopt(saved.counters(), found, saved.sweep());
        return saved.position();
    }

    /** Gives the engine all that {@link #resume} needs. */
    synchronized void save(long position) {
        sweeper.rethrowFailure();
        writer.set(Layout.counters(), new Saved(position, counters, sweeper.place()).encode());
        writer.flush();
    }

    private void adopt(Counters newCounters, Tree<Long, LeaseState> newLeases, Sweep place) {
        counters = newCounters;
        leases = newLeases;
        recent = new RecentEvents(counters.revision + 1);
        sweeper.restartAt(place);
    }

    /** Shows readers a state that no command of this machine led to. */
    synchronized void announce() {
        writer.flush();
        observer.restored(state());
        sweeper.wake(counters.compacted);
    }

    /** Its states stay readable for as long as the engine is open. */
    @Override
    public synchronized void close() {
        sweeper.stop();
    }
}
