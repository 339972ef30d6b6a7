package io.hedgerow.internal.group.apply;

import io.hedgerow.api.Conflicts;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.Snapshot;
import io.hedgerow.api.StateMachine;
import io.hedgerow.internal.checkpoint.Checkpoints;
import io.hedgerow.internal.group.apply.Marks.Mark;
import io.hedgerow.internal.group.context.CommandContext;
import io.hedgerow.internal.group.context.GroupState;
import io.hedgerow.internal.group.context.Timers;
import io.hedgerow.internal.group.events.EventCursor;
import io.hedgerow.internal.group.intake.Queries;
import io.hedgerow.internal.history.CommandList;
import io.hedgerow.internal.history.Envelope;
import io.hedgerow.internal.history.SessionEntry;
import io.hedgerow.internal.storage.Manifest;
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
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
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
    private final List<HostedMachine> machines = new ArrayList<>();
    private volatile List<HostedMachine> onDisk = List.of();
    private boolean opened;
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

    /** Makes the machines. Those on disk are opened later, when it is known on what. */
    void make(
            List<Supplier<StateMachine>> factories, long history, Checkpoints checkpoints, Consumer<String> onDamage) {
        for (Supplier<StateMachine> factory : factories)
            machines.add(new HostedMachine(machines.size(), () -> newMachine(factory, history), checkpoints, onDamage));
        onDisk = machines.stream().filter(HostedMachine::isOnDisk).toList();
        durablePositions = machines.stream()
                .mapToLong(machine -> machine.isOnDisk()
                        ? StateMachine.NO_DISK
                        : machine.get().durablePosition(history))
                .toArray();
        if (outOfOrder && (furthestDurablePosition() > 0 || hasAnyOnDisk())) {
            throw new IllegalStateException("a state machine that keeps its own disk cannot commit out of order,"
                    + " since no position says which commands it has saved");
        }
        state.open(options.machines(), each(StateMachine::version));
        trail.open(each(StateMachine::comparisonVersion).hashCode(), furthestDurablePosition());
    }

    private static StateMachine newMachine(Supplier<StateMachine> factory, long history) {
        StateMachine machine = factory.get();
        machine.belongTo(history);
        return machine;
    }

    private List<Integer> each(Function<StateMachine, Integer> number) {
        return machines.stream().map(HostedMachine::get).map(number).toList();
    }

    boolean hasAnyOnDisk() {
        return !onDisk.isEmpty();
    }

    /** The indexes of those that keep their state on disk. */
    List<Integer> indexesOnDisk() {
        return IntStream.range(0, machines.size())
                .filter(index -> machines.get(index).isOnDisk())
                .boxed()
                .toList();
    }

    /** Opens those on disk with no state, unless a snapshot has given them one. */
    void requireOpen() throws IOException {
        if (opened) return;
        for (HostedMachine machine : onDisk) machine.openEmpty();
        opened = true;
    }

    void endBatch() throws IOException {
        for (HostedMachine machine : onDisk) machine.endBatch(position);
    }

    /** For the snapshot writer. */
    void prepareCheckpoint() throws IOException {
        for (HostedMachine machine : onDisk) machine.prepareCheckpoint();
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
            instead = state.keys.admit(envelope, position, state.batchStamp(), state.time());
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
            OptionalLong own = Objects.requireNonNull(machines.get(index).get().digest(), "the digest is null");
            if (own.isEmpty()) whole = 0;
            digest = HashTrail.mix(digest) + own.orElse(0);
        }
        return (HashTrail.mix(digest) << 2) | 2 | whole;
    }

    /** Sessions, keys and timers go by positions, so an entry that involves them always keeps its place. */
    Conflicts conflicts(int route, ByteBuffer command) {
        if (route >= machines.size()) return Conflicts.ALL;
        return Objects.requireNonNull(machines.get(route).get().conflicts(command), "the conflicts are null");
    }

    private byte[] apply(int machine, ByteBuffer command, long shownPosition) {
        context.begin(machine, shownPosition, durablePositions[machine] != StateMachine.NO_DISK);
        return Objects.requireNonNull(machines.get(machine).get().apply(command, context), "the reply is null");
    }

    byte[] query(int machine, byte[] query) {
        if (machine < 0) return answerItself(machine, new Decoder(query));
        ByteBuffer bytes = ByteBuffer.wrap(query).asReadOnlyBuffer();
        return Objects.requireNonNull(machines.get(machine).get().query(bytes), "the reply is null");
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

    /**
     * The sections of a snapshot that follow the history, but for the trail.
     *
     * @param checkpoint if present, machines on disk fill folders of this id, and their sections are empty
     */
    List<Snapshot> freeze(OptionalLong checkpoint) throws IOException {
        if (checkpoint.isPresent()) {
            for (HostedMachine machine : onDisk) machine.checkpoint(checkpoint.getAsLong());
        }
        byte[] own = new Encoder().ids(skipped).toByteArray();
        List<Snapshot> views = new ArrayList<>();
        Snapshot table = sessions.isUnused() && state.isUnused() ? out -> {} : sessions.freeze();
        Snapshot rest = state.freeze();
        views.add(out -> {
            out.write(own);
            table.writeTo(out);
            rest.writeTo(out);
        });
        for (HostedMachine machine : machines)
            views.add(
                    checkpoint.isPresent() && machine.isOnDisk()
                            ? out -> {}
                            : machine.get().snapshot());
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
            restore(index, file, leaps, snapshotPosition);
        }
        opened = true;
        position = snapshotPosition;
        trail.restored(digest());
    }

    private void restore(int index, SnapshotFile file, PendingLeaps leaps, long snapshotPosition) throws IOException {
        HostedMachine machine = machines.get(index);
        for (Manifest manifest : file.manifests()) {
            if (manifest.machine() != index) continue;
            machine.open(manifest, snapshotPosition);
            return;
        }
        machine.openEmpty();
        leaps.restore(machine.get(), file.section(LEADING_SECTIONS + index));
        machine.endBatch(snapshotPosition);
    }

    void close() throws IOException {
        state.events.clear();
        for (HostedMachine machine : machines) machine.close();
        machines.clear();
    }
}
