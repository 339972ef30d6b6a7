package io.hedgerow.internal.client;

import io.hedgerow.api.HedgerowException;
import io.hedgerow.api.OutcomeUnknownException;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.api.Result;
import io.hedgerow.internal.client.protocol.Codecs;
import io.hedgerow.internal.client.protocol.GroupInfo;
import io.hedgerow.internal.client.protocol.Op;
import io.hedgerow.internal.history.CommandList;
import io.hedgerow.internal.history.Envelope;
import io.hedgerow.internal.history.SessionEntry;
import io.hedgerow.internal.history.SessionEntry.Verdict;
import io.hedgerow.internal.invariant.InvariantViolation;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.Levels;
import io.hedgerow.internal.wire.MalformedException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * A caller's commands to one group, numbered so that the group applies each once and in order. It belongs to the loop.
 *
 * <p>When one command is turned away, those behind it come too early. So after any setback the session sends nothing
 * until all attempts are answered, and then starts again from the lowest number, with fewer at a time.
 */
final class Session {
    private static final int MAX_WINDOW = 4096;
    private static final int RESULT_OVERHEAD_BYTES = 128;
    private static final long WORTH_RELEASING_BYTES = 16 << 10;
    private static final long RELEASE_AFTER_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final GroupInfo group;
    private final Caller caller;
    private final CallTracker tracker;
    /** Commands that have no number yet, in the order of their submission. */
    private final Set<Command> fresh = new LinkedHashSet<>();
    /** Commands that have a number and have not ended. */
    private final NavigableMap<Long, Command> numbered = new TreeMap<>();

    /** Zero while there is no session. */
    private long id;

    private long nextSequence;
    /** No command from this number on is with the tracker. */
    private long nextToSend;

    private int attempts;
    private int window = MAX_WINDOW;
    private boolean opening;
    private boolean expired;
    private boolean draining;

    /** At most what the group keeps of this session's results. */
    private long keptBytes;

    private boolean releaseDue;

    Session(GroupInfo group, Caller caller) {
        this.group = group;
        this.caller = caller;
        tracker = caller.tracker();
    }

    /** Takes over the bytes. For any thread. */
    CompletableFuture<Result> submit(int machine, byte[] bytes) {
        Command command = new Command(machine, bytes);
        tracker.admit(command);
        return command.future;
    }

    private void advance() {
        if (draining || opening) return;
        if (id == 0 && !fresh.isEmpty()) open();
        while (id != 0 && attempts < window) {
            Map.Entry<Long, Command> again = numbered.ceilingEntry(nextToSend);
            if (again == null && fresh.isEmpty()) return;
            Command command =
                    again != null ? again.getValue() : number(fresh.iterator().next());
            nextToSend = command.sequence + 1;
            command.attempting = true;
            attempts++;
            tracker.send(command);
        }
    }

    private Command number(Command command) {
        // The group recognises a repeat only by its number, so under a second number it could apply twice.
        if (command.sequence != 0 || command.mayHaveHappened)
            throw new InvariantViolation("a command would get a second number", group.name(), id, command.sequence);
        if (numbered.isEmpty()) keptBytes = 0;
        fresh.remove(command);
        command.sequence = nextSequence++;
        numbered.put(command.sequence, command);
        return command;
    }

    private void open() {
        opening = true;
        caller.ownCall(Op.OPEN_SESSION, group::address, Session::readId).whenComplete((opened, failure) -> {
            if (failure == null) {
                id = opened;
                nextSequence = 1;
                nextToSend = 1;
            } else if (failure instanceof RejectedException refusal && refusal.reason() != Reason.TIMED_OUT) {
                for (Command command : List.copyOf(fresh)) tracker.fail(command, refusal);
            }
            opening = false;
            advance();
        });
    }

    private static long readId(Decoder in) {
        if (in.choice(Verdict.ALL) != Verdict.DONE) throw new MalformedException("a session was not opened");
        return in.varint();
    }

    /**
     * A group keeps results until a later command says that they have arrived. Every member has a session with each placed
     * group that it calls, so the last burst of each would otherwise stay in thousands of groups, and in their snapshots.
     */
    private void releaseResultsSoon() {
        if (releaseDue || keptBytes < WORTH_RELEASING_BYTES || caller.route().group() == 0) return;
        releaseDue = true;
        tracker.loop().schedule(RELEASE_AFTER_NANOS, () -> {
            releaseDue = false;
            if (id == 0 || !numbered.isEmpty() || keptBytes < WORTH_RELEASING_BYTES) return;
            keptBytes = 0;
            // No command has the number 0, so this entry does nothing but raise the floor.
            SessionEntry entry = new SessionEntry(id, 0, nextSequence, 0, ByteBuffer.allocate(0));
            caller.ownCall(Op.SUBMIT, out -> Codecs.writeEntry(entry, group.address(out)), in -> true);
        });
    }

    private void attemptEnded(Command command) {
        if (!command.attempting) return;
        command.attempting = false;
        if (--attempts == 0 && draining) tracker.afterPause(this::resume);
    }

    private void resume() {
        draining = false;
        nextToSend = 1;
        window = Math.max(1, window / 2);
        if (expired) startOver();
        advance();
    }

    /** Only a command that certainly never applied under the old session may go under a new one. */
    private void startOver() {
        // An attempt that is still under way could yet apply under the old session.
        if (attempts != 0)
            throw new InvariantViolation("a session ends with attempts open", group.name(), id, attempts);
        expired = false;
        id = 0;
        List<Command> waiting = new ArrayList<>(numbered.values());
        waiting.addAll(fresh);
        numbered.clear();
        fresh.clear();
        for (Command command : waiting) {
            command.sequence = 0;
            if (!command.mayHaveHappened) fresh.add(command);
        }
        for (Command command : waiting) {
            if (command.mayHaveHappened) tracker.fail(command, unknown("its session expired"));
        }
    }

    private OutcomeUnknownException unknown(String why) {
        return new OutcomeUnknownException(
                "a command to group '" + group.name() + "' may have been applied, but " + why);
    }

    private final class Command extends Call {
        final CompletableFuture<Result> future = tracker.loop().newFuture();
        private final int machine;
        private final byte[] bytes;
        private long sequence;
        private boolean attempting;

        Command(int machine, byte[] bytes) {
            super(Op.SUBMIT, caller.route(), bytes.length - CommandList.headerBytes(machine, bytes));
            this.machine = machine;
            this.bytes = bytes;
            if (machine == Envelope.ROUTE) level = Levels.SECOND;
        }

        @Override
        void begin(Sender sender) {
            fresh.add(this);
            advance();
        }

        @Override
        void retry(Sender sender) {
            draining = true;
            attemptEnded(this);
        }

        @Override
        void writeFields(Encoder out) {
            // The floor lets the group forget all earlier commands, so it must not pass one that is still being sent.
            long floor = numbered.firstKey();
            if (id == 0 || sequence < floor)
                throw new InvariantViolation("a command is outside its session", group.name(), id, sequence, floor);
            group.address(out)
                    .varint(id)
                    .varint(sequence)
                    .varint(floor)
                    .u8(machine)
                    .bytes(bytes);
        }

        @Override
        void answered(Decoder in, Sender sender) {
            Verdict verdict = in.choice(Verdict.ALL);
            if (verdict == Verdict.DONE) {
                Result result = Codecs.readResult(in);
                tracker.release(this);
                tracker.callbacks().execute(() -> future.complete(result));
                keptBytes += result.reply().length + RESULT_OVERHEAD_BYTES;
                window = Math.min(MAX_WINDOW, window + 1);
                leave();
            } else if (verdict == Verdict.FORGOTTEN) {
                tracker.fail(this, unknown("its result is not kept"));
            } else {
                expired |= verdict == Verdict.EXPIRED;
                retry(tracker);
            }
        }

        @Override
        void failed(HedgerowException failure) {
            tracker.callbacks().execute(() -> future.completeExceptionally(failure));
            leave();
        }

        @Override
        void refused(HedgerowException refusal) {
            future.completeExceptionally(refusal);
        }

        private void leave() {
            fresh.remove(this);
            numbered.remove(sequence);
            attemptEnded(this);
            advance();
            if (numbered.isEmpty()) releaseResultsSoon();
        }
    }
}
