package io.hedgerow.internal.group;

import io.hedgerow.api.LoggedCommand;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Reads users' commands back out of the log, by position. */
final class LogReader {
    private static final int MAX_BYTES = 4 << 20;

    private final Replica replica;
    private final int limit;
    private final Calls.Call<List<LoggedCommand>> call;
    private final List<LoggedCommand> commands = new ArrayList<>();
    private long next;
    private long bytes;
    private boolean awaitsVerdict;

    LogReader(Replica replica, long position, int limit, Calls.Call<List<LoggedCommand>> call) {
        this.replica = replica;
        this.limit = limit;
        this.call = call;
        next = position;
    }

    void start() {
        call.when(replica::isReplayed, this::readMore);
    }

    private void readMore() {
        long last = replica.history().position();
        if (next > last || isFull()) {
            call.succeed(commands);
        } else if (next < replica.log.index.firstPosition(last)) {
            giveUp("the log now begins at position " + replica.log.index.firstPosition(last));
        } else {
            long[] records = replica.log.index.recordsFromPosition(next, GroupLog.MAX_READ);
            replica.log.read(records, replica.services.limits().chunkBytes(), entries -> {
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
            Commands.forEach(body, (offset, machine, command) -> {
                if (first + offset != next || isFull() || awaitsVerdict) return;
                if (machine == SessionEntry.ROUTE) takeFromClient(SessionEntry.read(command));
                else take(machine, command);
            });
            position += Commands.count(body);
        }
    }

    private void take(int machine, ByteBuffer command) {
        byte[] copy = new byte[command.remaining()];
        command.get(copy);
        commands.add(new LoggedCommand(
                next++, replica.definition.options().machines().get(machine), copy));
        bytes += copy.length + PendingCalls.CALL_OVERHEAD_BYTES;
    }

    /** A client's retry is in the log twice, and only applying it tells which of the two counts. */
    private void takeFromClient(SessionEntry entry) {
        if (entry.opens()) next++;
        else if (!hasVerdict()) awaitsVerdict = true;
        else if (replica.applier.isVoid(next)) next++;
        else take(entry.machine(), entry.command());
    }

    private boolean hasVerdict() {
        return next <= Math.max(replica.applier.position(), replica.applier.failedPosition());
    }

    private void awaitVerdict() {
        awaitsVerdict = false;
        if (!commands.isEmpty() || replica.isStopped()) giveUp("the replica has stopped before it");
        else call.when(() -> hasVerdict() || replica.isStopped(), this::readMore);
    }

    private boolean isFull() {
        return commands.size() >= limit || bytes >= MAX_BYTES;
    }

    private void giveUp(String why) {
        if (!commands.isEmpty()) call.succeed(commands);
        else
            call.fail(new RejectedException(
                    Reason.NOT_FOUND, "position " + next + " of " + replica + " is not kept: " + why));
    }
}
