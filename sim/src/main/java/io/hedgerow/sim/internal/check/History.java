package io.hedgerow.sim.internal.check;

import io.hedgerow.api.LoggedCommand;
import io.hedgerow.sim.internal.check.Violation.Promise;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The one true order of a group's commands. The first replica to reach a position fixes it; everything that replicas
 * and callers see later is held against it. Since the order is known, linearizability needs no search: a command takes
 * a position beyond all that existed when it was submitted, and a read must see all that had completed when it began.
 */
public final class History {
    /** What is known about one submitted command. */
    static final class Command {
        final int number;
        final Origin origin;
        final byte[] bytes;
        long position;

        boolean rejected;

        Command(int number, Origin origin, int size) {
            this.number = number;
            this.origin = origin;
            bytes = new byte[size];
            Arrays.fill(bytes, (byte) number);
            ByteBuffer.wrap(bytes).putInt(number);
        }

        @Override
        public String toString() {
            return "#" + number + " of " + origin.member;
        }
    }

    /** One run of one node, or one remote client. */
    static final class Origin {
        final String member;
        int lastApplied;

        Origin(String member) {
            this.member = member;
        }
    }

    /** A position, and the state after it. It has no command if the ledger saw none there. */
    private record Entry(@Nullable Command command, long digest) {}

    private final String group;
    private final Consumer<Violation> report;
    private final List<Command> commands = new ArrayList<>();
    private final List<Entry> entries = new ArrayList<>();
    private final Set<Long> skippable = new HashSet<>();
    private long last;
    private long completed;
    private boolean gaps;

    History(String group, Consumer<Violation> report) {
        this.group = group;
        this.report = report;
    }

    /** The position of the last command that any replica has applied. */
    public long lastPosition() {
        return last;
    }

    /** The highest position that a caller has been shown by a command or a linearizable read. */
    public long completedPosition() {
        return completed;
    }

    /** From now on a position may pass the ledger by, as that of a session's opening, a retry or a skipped command does. */
    public void expectGaps() {
        gaps = true;
    }

    /** Every replica throws at this position, so the log may hold a command there that none applies. */
    void expectSkip(long position) {
        expectGaps();
        skippable.add(position);
    }

    String group() {
        return group;
    }

    /** Whether a replica has been through this position. */
    boolean knows(long position) {
        return position <= entries.size();
    }

    /** Begins with another history, up to a position. What was submitted there must not be applied here. */
    void inherit(History old, long position) {
        gaps = old.gaps;
        for (Command command : old.commands) submitted(command.origin, 0).rejected = true;
        entries.addAll(old.entries.subList(0, (int) Math.min(position, old.entries.size())));
        passedOver(position);
        completed = position;
    }

    static long digest(long before, int command) {
        return (Long.rotateLeft(before, 29) + command) * 0x9E3779B97F4A7C15L;
    }

    /** The state of a ledger that has applied everything up to this position; 0 if there has been none such. */
    long digestAt(long position) {
        return position < 1 || position > entries.size() ? 0 : entryAt(position).digest;
    }

    private Entry entryAt(long position) {
        return entries.get((int) position - 1);
    }

    Command submitted(Origin origin, int size) {
        Command command = new Command(commands.size() + 1, origin, Math.max(Integer.BYTES, size));
        commands.add(command);
        return command;
    }

    /** A replica whose state was {@code before} applies these bytes. */
    void applied(String member, long position, long before, ByteBuffer bytes) {
        int number = bytes.remaining() < Integer.BYTES ? 0 : bytes.getInt(bytes.position());
        Command command = number < 1 || number > commands.size() ? null : commands.get(number - 1);
        if (command == null || !bytes.equals(ByteBuffer.wrap(command.bytes))) {
            broken(Promise.EXACTLY_ONCE, member + " applies a command that nobody submitted at " + position);
            return;
        }
        passedOver(position - 1);
        if (command.position != position) appliedFirst(member, position, command);
        if (before != digestAt(position - 1)) {
            broken(Promise.AGREEMENT, member + " comes to " + position + " with another state than the others");
        }
    }

    private void appliedFirst(String member, long position, Command command) {
        Supplier<String> what = () -> member + " applies " + command + " at " + position;
        if (position <= entries.size()) {
            Promise promise = position <= completed ? Promise.DURABILITY : Promise.AGREEMENT;
            broken(promise, what.get() + ", where " + describe(position) + " was applied");
        } else if (position > entries.size() + 1) {
            broken(Promise.AGREEMENT, what.get() + ", but nobody has applied " + (position - 1));
        } else if (command.position != 0) {
            broken(Promise.EXACTLY_ONCE, what.get() + ", and it was applied at " + command.position + " too");
        } else {
            if (command.rejected) broken(Promise.REJECTED_NEVER_APPLIES, what.get());
            if (command.number < command.origin.lastApplied) {
                broken(Promise.ORIGIN_ORDER, what.get() + ", after #" + command.origin.lastApplied);
            }
            command.origin.lastApplied = command.number;
            command.position = position;
            last = position;
            entries.add(new Entry(command, digest(digestAt(position - 1), command.number)));
        }
    }

    /** A replica has come this far with no command beyond those known, so none may show up there later. */
    private void passedOver(long position) {
        while (gaps && entries.size() < position) entries.add(new Entry(null, digestAt(entries.size())));
    }

    private String describe(long position) {
        return Objects.toString(entryAt(position).command, "nothing");
    }

    void restored(String member, long position, long digest) {
        if (digest != digestAt(position)) broken(Promise.AGREEMENT, member + " restores a wrong state at " + position);
    }

    void acknowledged(Command command, long position, long digest) {
        if (position != command.position || digest != digestAt(position)) {
            broken(Promise.AGREEMENT, command + " at " + command.position + " gets the result of " + position);
        }

        completed = Math.max(completed, position);
    }

    void rejected(Command command) {
        command.rejected = true;
        if (command.position != 0) {
            broken(Promise.REJECTED_NEVER_APPLIES, command + " is rejected, but was applied at " + command.position);
        }
    }

    /** A read that had to see {@code floor} has ended. If it was linearizable, later ones must see what it saw. */
    void read(String member, long floor, boolean linearizable, long position, long digest) {
        passedOver(position);
        if (position < floor) broken(Promise.FRESH_READS, member + " reads " + position + ", but must see " + floor);
        if (digest != digestAt(position)) {
            broken(Promise.FRESH_READS, member + " reads a state that is not the one at " + position);
        }
        if (linearizable) completed = Math.max(completed, position);
    }

    void logged(String member, LoggedCommand logged) {
        if (logged.position() > entries.size()) return; // decided, but not yet applied anywhere
        long position = logged.position();
        if (skippable.contains(position)) return;
        Command command = entryAt(position).command;
        if (command == null || !Arrays.equals(command.bytes, logged.command())) {
            broken(Promise.AGREEMENT, member + "'s log does not hold " + describe(position) + " at " + position);
        }
    }

    private void broken(Promise promise, String what) {
        report.accept(new Violation(promise, "in " + group + ", " + what));
    }
}
