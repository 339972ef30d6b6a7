package io.hedgerow.internal.group.apply;

import io.hedgerow.api.Conflicts;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.Snapshot;
import io.hedgerow.api.StateMachine;
import io.hedgerow.internal.group.apply.Marks.Mark;
import io.hedgerow.internal.group.context.CommandContext;
import io.hedgerow.internal.group.context.GroupState;
import io.hedgerow.internal.group.context.Timers;
import io.hedgerow.internal.group.events.EventCursor;
import io.hedgerow.internal.group.intake.Queries;
import io.hedgerow.internal.history.CommandList;
import io.hedgerow.internal.history.Envelope;
import io.hedgerow.internal.history.SessionEntry;
import io.hedgerow.internal.storage.SnapshotFile;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A replica's state machines, and the position that they have reached. Owned by the group's apply thread. */
public final class Machines {
    /** Snapshot sections before those of the machines: the history, and this class's own. */
    public static final int LEADING_SECTIONS = 2;

    /** What is saved as the own section of a group that has no history. */
    public static final Snapshot BLANK =
            out -> out.write(new Encoder().ids(List.of()).toByteArray());

    private static final byte[] NO_REPLY = {};

    final Sessions sessions = new Sessions();
    final HashTrail trail = new HashTrail();

    final GroupState state;
    private final CommandContext context;
    private final GroupOptions options;
    private final boolean outOfOrder;
    private final List<StateMachine> machines = new ArrayList<>();
    private final Set<Long> skipped = new TreeSet<>();
    private long[] durablePositions = new long[0];
    private List<Long> skips = List.of();
    private long position;

    Machines(GroupOptions options, GroupState state) {
        this.options = options;
        this.state = state;
        context = new CommandContext(state);
        outOfOrder = options.outOfOrderCommit();
    }

    void open(List<Supplier<StateMachine>> factories, long history) {
        for (Supplier<StateMachine> factory : factories) machines.add(factory.get());
        durablePositions = machines.stream()
                .mapToLong(machine -> machine.durablePosition(history))
                .toArray();
        if (outOfOrder && furthestDurablePosition() > 0) {
            throw new IllegalStateException("a state machine that keeps its own disk cannot commit out of order,"
                    + " since no position says which commands it has saved");
        }
        state.open(
                options.machines(), machines.stream().map(StateMachine::version).toList());
        trail.open(
                machines.stream().map(StateMachine::comparisonVersion).toList().hashCode(), furthestDurablePosition());
    }

    long furthestDurablePosition() {
        return Arrays.stream(durablePositions).reduce(0, Math::max);
    }

    long position() {
        return position;
    }

    /** Applies the next command. There is no reply if it is ruled out, or its machine's disk has it already. */
    byte @Nullable [] apply(int route, ByteBuffer command) {
        position++;
        return switch (route) {
            case SessionEntry.ROUTE -> sessions.apply(SessionEntry.read(command), position, this::dispatch);
            case CommandList.FIRE_TIMER -> fireTimer();
            default -> dispatch(route, command);
        };
    }

    private byte @Nullable [] dispatch(int route, ByteBuffer command) {
        return route == Envelope.ROUTE ? open(Envelope.read(command)) : run(route, command);
    }

    /** Several members may ask for the same timer. It is gone after the first, so it fires once. */
    private byte[] fireTimer() {
        Timers.Timer timer = state.takeDueTimer();
        if (timer != null) run(timer.machine(), ByteBuffer.wrap(timer.command()).asReadOnlyBuffer());
        return NO_REPLY;
    }

    private byte[] open(Envelope envelope) {
        byte[] instead = envelope.hasKey() ? state.keys.answerRepeat(envelope) : null;
        if (instead == null) instead = refuseIfTooNew(envelope);
        if (instead == null && envelope.hasKey())
            instead = state.keys.admit(envelope, position, state.batchSentAt(), state.time());
        if (instead != null) {
            sessions.voidRuns.add(position);
            return instead;
        }
        byte[] reply = run(envelope.machine(), envelope.command());
        if (reply == null) return Envelope.forgotten(position);
        if (envelope.hasKey()) state.keys.keepReply(envelope.key(), reply);
        return Envelope.done(position, reply);
    }

    private byte @Nullable [] refuseIfTooNew(Envelope envelope) {
        int agreed = state.agreedVersion(envelope.machine());
        if (envelope.version() <= agreed) return null;
        return Envelope.rejected(
                RejectedException.Reason.CONFLICT,
                "the command needs version " + envelope.version() + " of the state machine '"
                        + options.machines().get(envelope.machine()) + "', and the group is at " + agreed
                        + "; that rises once every member is up and has the later one");
    }

    private byte @Nullable [] run(int machine, ByteBuffer command) {
        if (!skips.isEmpty() && skips.contains(position)) {
            skipped.add(position);
            return null;
        }
        if (position <= durablePositions[machine]) return null;
        // Its origin may have applied it early, so it must do without its position here too.
        boolean movable = outOfOrder && conflicts(machine, command.duplicate()) != Conflicts.ALL;
        byte[] reply = apply(machine, command, movable ? CommandContext.NO_POSITION : position);
        trail.replied(position, trail.hash(reply) + HashTrail.mix(context.end()));
        return reply;
    }

    /** Applies a command ahead of its turn. The position moves later, in {@link #passOver}. */
    byte[] applyEarly(int machine, ByteBuffer command) {
        byte[] reply = apply(machine, command, CommandContext.NO_POSITION);
        context.end();
        return reply;
    }

    /** Gives their turn to commands that were applied early. */
    void passOver(long[] replyHashes) {
        for (long hash : replyHashes) trail.replied(++position, hash);
    }

    /** Notes the end of a batch. A state that is {@code ahead} of its position has no digest to compare. */
    void mark(boolean ahead) {
        trail.mark(position, ahead ? Mark.NO_DIGEST : digest());
    }

    /** It covers the skips, which even a machine without a digest can differ in. */
    private long digest() {
        if (!trail.sees(position)) return Mark.NO_DIGEST;
        long digest = skipped.hashCode();
        int whole = 1;
        for (int index = 0; index < machines.size(); index++) {
            OptionalLong own = Objects.requireNonNull(machines.get(index).digest(), "the digest is null");
            if (own.isEmpty()) whole = 0;
            digest = HashTrail.mix(digest) + own.orElse(0);
        }
        return (HashTrail.mix(digest) << 2) | 2 | whole;
    }

    /** Sessions, keys and timers go by positions, so an entry that involves them always keeps its place. */
    Conflicts conflicts(int route, ByteBuffer command) {
        if (route >= machines.size()) return Conflicts.ALL;
        return Objects.requireNonNull(machines.get(route).conflicts(command), "the conflicts are null");
    }

    private byte[] apply(int machine, ByteBuffer command, long shownPosition) {
        context.begin(machine, shownPosition, durablePositions[machine] != StateMachine.NO_DISK);
        return Objects.requireNonNull(machines.get(machine).apply(command, context), "the reply is null");
    }

    byte[] query(int machine, byte[] query) {
        if (machine < 0) return answerItself(machine, new Decoder(query));
        ByteBuffer bytes = ByteBuffer.wrap(query).asReadOnlyBuffer();
        return Objects.requireNonNull(machines.get(machine).query(bytes), "the reply is null");
    }

    private byte[] answerItself(int question, Decoder in) {
        return switch (question) {
            case Queries.EVENTS ->
                state.events
                        .read(in.u8(), EventCursor.read(in))
                        .write(new Encoder())
                        .toByteArray();
            case Queries.VERSION ->
                new Encoder().i32(state.agreedVersion(in.u8())).toByteArray();
            default -> NO_REPLY;
        };
    }

    /** The position that a machine's state reflects: its own disk may be ahead of what the log had saved. */
    long positionOf(int machine) {
        return machine < 0 ? position : Math.max(position, durablePositions[machine]);
    }

    /** Rules out those of these commands that are still to come. */
    void skip(List<Long> positions) {
        skips = positions;
    }

    /** The last position that is ruled out and whose command this state holds all the same, or 0. */
    long lastSkipTooLate() {
        long last = 0;
        for (long skip : skips) {
            if (skip <= position && !skipped.contains(skip)) last = Math.max(last, skip);
        }
        return last;
    }

    /** The sections of a snapshot that follow the history, but for the trail. */
    List<Snapshot> freeze() {
        byte[] own = new Encoder().ids(skipped).toByteArray();
        List<Snapshot> views = new ArrayList<>();
        Snapshot table = sessions.isUnused() && state.isUnused() ? out -> {} : sessions.freeze();
        Snapshot rest = state.freeze();
        views.add(out -> {
            out.write(own);
            table.writeTo(out);
            rest.writeTo(out);
        });
        for (StateMachine machine : machines) views.add(machine.snapshot());
        return views;
    }

    void restore(SnapshotFile file, long snapshotPosition) throws IOException {
        skipped.clear();
        Decoder own = new Decoder(file.section(1).readAllBytes());
        skipped.addAll(own.ids());
        sessions.restore(own);
        state.restore(own); // before the machines, which may be too old to read their sections
        PendingLeaps leaps = PendingLeaps.read(file, LEADING_SECTIONS + machines.size());
        boolean chosen = trail.restore(file, LEADING_SECTIONS + machines.size(), snapshotPosition);
        for (int index = 0; index < machines.size(); index++) {
            long saved = durablePositions[index];
            // A machine's own disk may hold the state that an operator's choice has replaced, at the same position.
            if (saved > snapshotPosition || (saved == snapshotPosition && saved > 0 && !chosen)) continue;
            leaps.restore(machines.get(index), file.section(LEADING_SECTIONS + index));
        }
        position = snapshotPosition;
        trail.restored(digest());
    }

    void close() {
        state.events.clear();
        machines.forEach(StateMachine::close);
        machines.clear();
    }
}
