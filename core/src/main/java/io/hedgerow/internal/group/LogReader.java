package io.hedgerow.internal.group;

import io.hedgerow.api.LoggedCommand;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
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
            replica.log.read(replica.log.index.recordsFromPosition(next, GroupLog.MAX_READ), entries -> {
                long before = next;
                entries.forEach(this::collect);
                if (next > before) readMore();
                else giveUp("its entry is damaged or was trimmed meanwhile");
            });
        }
    }

    private void collect(Entry entry) {
        List<String> machines = replica.definition.options().machines();
        long position = entry.positionBefore();
        for (int index = 0; index < entry.batches().size(); index++) {
            if (!entry.applies(index)) continue;
            byte[] body = entry.batches().get(index).body();
            long first = position + 1;
            Commands.forEach(body, (offset, machine, command) -> {
                if (first + offset != next || isFull()) return;
                byte[] copy = new byte[command.remaining()];
                command.get(copy);
                commands.add(new LoggedCommand(next++, machines.get(machine), copy));
                bytes += copy.length + Pending.CALL_OVERHEAD_BYTES;
            });
            position += Commands.count(body);
        }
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
