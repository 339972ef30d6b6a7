package io.hedgerow.internal.group;

import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.MalformedException;
import io.hedgerow.spi.LogStore;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the log at start-up and sorts it by group. What damage means depends on what it hit:
 *
 * <pre>
 * BODY                     nothing by itself; the vote or entry that names it turns out unreadable
 * ENTRY                    fetched again; no vote until the prefix is back where it was
 * VOTE                     no vote until the prefix passes that slot, or until readmitted
 * HEADER                   no vote until readmitted, unless a later header replaces it
 * DROP, FLOOR, READMITTED  nothing: the tag says it all
 * unknown ones, LOG_LOST   no vote in any group until readmitted there
 * </pre>
 */
public final class Recovery implements LogStore.Visitor {
    private static final Logger LOG = LoggerFactory.getLogger(Recovery.class);

    /** What the log says of one group. */
    static final class Found {
        final EntryIndex index = new EntryIndex();
        final NavigableMap<Long, Long> voteRecords = new TreeMap<>();
        long epoch;
        long headerRecord;
        long floor;
        long floorRecord;
        long reach;
        long lostVotesUpTo;
        boolean headerLost;
        String damage = "";
    }

    private final Map<Long, Found> groups = new TreeMap<>();
    private String unknownLoss = "";
    private long firstRecord = Long.MAX_VALUE;

    @Override
    public void record(long number, long group, long tag, ByteBuffer payload) {
        firstRecord = Math.min(firstRecord, number);
        Found found = of(group);
        long slot = RecordKind.slotOf(tag);
        switch (RecordKind.of(tag)) {
            case BODY -> {}
            case LOG_LOST -> lost("the whole log, at an earlier start");
            case VOTE -> {
                enter(found, new Decoder(payload).varint());
                found.voteRecords.put(slot, number);
            }
            case HEADER -> {
                enter(found, new Decoder(payload).varint());
                found.headerRecord = number;
                found.headerLost = false;
            }
            case DROP -> found.voteRecords.tailMap(slot, true).clear();
            case ENTRY -> {
                GroupLog.index(found.index, slot, number, new Decoder(payload));
                pass(found, slot);
            }
            case FLOOR -> {
                if (found.index.lastSlot() < slot) found.index.dropThrough(slot);
                found.floor = slot;
                found.floorRecord = number;
                pass(found, slot);
            }
            case READMITTED -> {
                found.lostVotesUpTo = 0;
                found.headerLost = false;
                found.headerRecord = 0;
                found.voteRecords.clear();
                pass(found, slot);
            }
        }
    }

    @Override
    public void damaged(long number, long group, long tag, String where) {
        LOG.warn("A record of group {} is damaged: {}", group, where);
        Found found = of(group);
        long slot = RecordKind.slotOf(tag);
        found.damage = where;
        switch (RecordKind.of(tag)) {
            case ENTRY -> pass(found, slot);
            case VOTE -> found.lostVotesUpTo = Math.max(found.lostVotesUpTo, slot);
            case HEADER -> found.headerLost = true;
            case BODY, DROP, FLOOR, READMITTED, LOG_LOST -> record(number, group, tag, ByteBuffer.allocate(0));
        }
    }

    @Override
    public void lost(String where) {
        LOG.warn("Records are lost: {}", where);
        unknownLoss = where;
        groups.values().forEach(this::suspect);
    }

    /**
     * Gives an empty log its first record, so that finding it empty later means that it was lost. If it has been lost,
     * the record says so, or another restart would take the new log for the whole truth.
     */
    public void begin(LogStore store, boolean usedBefore, String where) throws IOException {
        RecordKind kind = usedBefore ? RecordKind.LOG_LOST : RecordKind.READMITTED;
        store.append(Definition.DIRECTORY, kind.tag(0), RecordKind.NO_PAYLOAD);
        store.sync();
        if (usedBefore) lost("the whole log in " + where);
    }

    /** Whether records were lost that could have been any group's. */
    public boolean hasUnknownLoss() {
        return !unknownLoss.isEmpty();
    }

    /** Loads the votes of every group that has records. */
    public Map<Long, GroupLog> load(Services services, LogStore store) {
        Map<Long, GroupLog> logs = new TreeMap<>();
        groups.forEach((group, found) -> logs.put(group, load(group, found, services, store)));
        groups.clear();
        return logs;
    }

    /**
     * The log of a group that has no records.
     *
     * @param younger whether the group is known to be younger than any loss, which it then cannot share in
     */
    public GroupLog blank(long group, Services services, boolean younger) {
        GroupLog log = new GroupLog(group, services, newFound());
        if (younger && !unknownLoss.isEmpty()) log.readmit();
        return log;
    }

    private GroupLog load(long group, Found found, Services services, LogStore store) {
        // Trimming can take an entry's bodies and leave its own record, which lies a little later.
        found.index.dropThrough(Math.min(found.floor, found.index.lastSlotBelow(firstRecord)));
        GroupLog log = new GroupLog(group, services, found);
        try {
            if (found.headerRecord != 0) log.votes.recoverHeader(found.headerRecord, store);
        } catch (IOException | MalformedException e) {
            log.noteLostVote(Long.MAX_VALUE, String.valueOf(e.getMessage()));
        }
        found.voteRecords.forEach((slot, record) -> {
            try {
                log.votes.recoverSlot(slot, record, store);
            } catch (IOException | MalformedException e) {
                log.noteLostVote(slot, String.valueOf(e.getMessage()));
            }
        });
        return log;
    }

    private Found of(long group) {
        return groups.computeIfAbsent(group, id -> newFound());
    }

    private Found newFound() {
        Found found = new Found();
        if (!unknownLoss.isEmpty()) suspect(found);
        return found;
    }

    private void suspect(Found found) {
        found.lostVotesUpTo = Long.MAX_VALUE;
        found.damage = unknownLoss;
    }

    private static void enter(Found found, long epoch) {
        if (epoch <= found.epoch) return;
        found.epoch = epoch;
        found.voteRecords.clear();
        found.headerRecord = 0;
    }

    private static void pass(Found found, long slot) {
        found.reach = Math.max(found.reach, slot);
        while (!found.voteRecords.isEmpty() && found.voteRecords.firstKey() <= slot) found.voteRecords.pollFirstEntry();
    }
}
