package io.hedgerow.internal.group;

import io.hedgerow.api.LoggedCommand;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.internal.group.apply.Applier;
import io.hedgerow.internal.group.base.ReplicaLoop;
import io.hedgerow.internal.group.intake.PendingCalls;
import io.hedgerow.internal.history.CommandList;
import io.hedgerow.internal.history.Definition;
import io.hedgerow.internal.history.Entry;
import io.hedgerow.internal.history.Envelope;
import io.hedgerow.internal.history.History;
import io.hedgerow.internal.history.SessionEntry;
import io.hedgerow.internal.shared.Calls;
import io.hedgerow.internal.storage.GroupLog;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Reads users' commands back out of the log, by position, for one call. It belongs to the loop. */
final class LogReader {
    private static final int MAX_BYTES = 4 << 20;

    private final ReplicaLoop loop;
    private final History history;
    private final GroupLog log;
    private final Applier applier;
    private final Definition definition;
    private final int chunkBytes;
    private final int limit;
    private final Calls.Call<List<LoggedCommand>> call;
    private final List<LoggedCommand> commands = new ArrayList<>();
    private long next;
    private long bytes;
    private boolean awaitsVerdict;

    LogReader(
            ReplicaLoop loop,
            History history,
            GroupLog log,
            Applier applier,
            Definition definition,
            int chunkBytes,
            int limit,
            Calls.Call<List<LoggedCommand>> call,
            long position) {
        this.loop = loop;
        this.history = history;
        this.log = log;
        this.applier = applier;
        this.definition = definition;
        this.chunkBytes = chunkBytes;
        this.limit = limit;
        this.call = call;
        next = position;
    }

    void readMore() {
        long last = history.position();
        if (next > last || isFull()) {
            call.succeed(commands);
        } else if (next < log.index.firstPosition(last)) {
            giveUp("the log now begins at position " + log.index.firstPosition(last));
        } else {
            long[] records = log.index.recordsFromPosition(next, GroupLog.MAX_READ);
            log.read(records, chunkBytes, entries -> {
                long before = next;
                entries.forEach(this::collect);
                if (awaitsVerdict) awaitVerdict();
                else if (next > before) readMore();
                else giveUp("its entry is damaged or was trimmed meanwhile");
            });
        }
    }

    private void collect(Entry entry) {
        long position = entry.positionBefore();
        for (int index = 0; index < entry.batches().size(); index++) {
            if (!entry.applies(index)) continue;
            byte[] body = entry.batches().get(index).body();
            long first = position + 1;
            CommandList.forEach(body, (offset, route, command) -> {
                if (first + offset != next || isFull() || awaitsVerdict) return;
                if (route == CommandList.FIRE_TIMER) next++;
                else if (route == SessionEntry.ROUTE) takeFromClient(SessionEntry.read(command));
                else if (route == Envelope.ROUTE) takeIfApplied(route, command);
                else take(route, command);
            });
            position += CommandList.count(body);
        }
    }

    private void take(int machine, ByteBuffer command) {
        byte[] copy = new byte[command.remaining()];
        command.get(copy);
        commands.add(new LoggedCommand(next++, definition.options().machines().get(machine), copy));
        bytes += copy.length + PendingCalls.CALL_OVERHEAD_BYTES;
    }

    private void takeFromClient(SessionEntry entry) {
        if (entry.opens()) next++;
        else takeIfApplied(entry.machine(), entry.command());
    }

    /** A repeated command is in the log twice, and only applying it tells which of the two counts. */
    private void takeIfApplied(int route, ByteBuffer bytes) {
        if (!hasVerdict()) {
            awaitsVerdict = true;
        } else if (applier.isVoid(next)) {
            next++;
        } else if (route == Envelope.ROUTE) {
            Envelope envelope = Envelope.read(bytes);
            take(envelope.machine(), envelope.command());
        } else {
            take(route, bytes);
        }
    }

    private boolean hasVerdict() {
        return next <= Math.max(applier.position(), applier.failedPosition());
    }

    private void awaitVerdict() {
        awaitsVerdict = false;
        if (!commands.isEmpty() || loop.isStopped()) giveUp("the replica has stopped before it");
        else call.when(() -> hasVerdict() || loop.isStopped(), this::readMore);
    }

    private boolean isFull() {
        return commands.size() >= limit || bytes >= MAX_BYTES;
    }

    private void giveUp(String why) {
        if (!commands.isEmpty()) call.succeed(commands);
        else
            call.fail(new RejectedException(
                    Reason.NOT_FOUND, "position " + next + " of " + loop.label() + " is not kept: " + why));
    }
}
