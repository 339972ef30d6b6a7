package io.hedgerow.internal.storage;

import io.hedgerow.internal.history.Definition;
import io.hedgerow.internal.shared.Budget;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.MalformedException;
import io.hedgerow.spi.LogStore;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongFunction;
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
 * INSTANCE                 the same, unless a later record replaces or ends it
 * INSTANCE_END             nothing: the tag says it all
 * DROP, FLOOR, READMITTED  nothing: the tag says it all
 * DROPPED                  the same
 * GRANT                    the witness is asked again: the tag holds the epoch
 * unknown ones, LOG_LOST   no vote until readmitted, in any group that is not known to be younger
 * </pre>
 */
public final class GroupRecovery implements LogStore.Visitor {
    private static final Logger LOG = LoggerFactory.getLogger(GroupRecovery.class);

    private final Map<Long, FoundRecords> groups = new TreeMap<>();
    private String unknownLoss = "";
    /** The groups from this id on were created after the last loss, and so cannot have shared in it. */
    private long youngerFrom = Long.MAX_VALUE;

    private long firstRecord = Long.MAX_VALUE;

    @Override
    public void record(long number, long group, long tag, ByteBuffer payload) {
        firstRecord = Math.min(firstRecord, number);
        if (group < 0) {
            youngerFrom = -group;
            return;
        }
        if (RecordKind.of(tag) == RecordKind.DROPPED) {
            groups.remove(group);
            return;
        }
        FoundRecords found = of(group);
        long slot = RecordKind.slotOf(tag);
        switch (RecordKind.of(tag)) {
            case BODY, DROPPED -> {}
            case LOG_LOST -> lost("the whole log, at an earlier start");
            case VOTE -> {
                found.enter(new Decoder(payload).varint());
                found.voteRecords.put(slot, number);
            }
            case HEADER -> {
                found.enter(new Decoder(payload).varint());
                found.headerRecord = number;
                found.headerLost = false;
            }
            case INSTANCE -> {
                found.enter(new Decoder(payload).varint());
                found.forgetInstance(slot);
                found.instanceRecords.put(slot, number);
            }
            case INSTANCE_END -> found.forgetInstance(slot);
            case DROP -> found.voteRecords.tailMap(slot, true).clear();
            case ENTRY -> {
                Decoder in = new Decoder(payload);
                long positionBefore = in.varint();
                found.index.put(slot, number, number - in.varint(), positionBefore);
                found.pass(slot);
            }
            case FLOOR -> {
                if (found.index.lastSlot() < slot) found.index.dropThrough(slot);
                found.floor = slot;
                found.floorRecord = number;
                found.pass(slot);
            }
            case GRANT -> found.grant.read(slot, payload);
            case READMITTED -> {
                found.lostVotesUpTo = 0;
                found.headerLost = false;
                found.headerRecord = 0;
                found.voteRecords.clear();
                found.instanceRecords.clear();
                found.lostInstances.clear();
                found.pass(slot);
            }
        }
    }

    @Override
    public void damaged(long number, long group, long tag, String where) {
        if (group < 0) return;
        LOG.warn("A record of group {} is damaged: {}", group, where);
        FoundRecords found = of(group);
        long slot = RecordKind.slotOf(tag);
        found.damage = where;
        switch (RecordKind.of(tag)) {
            case ENTRY -> found.pass(slot);
            case VOTE -> found.lostVotesUpTo = Math.max(found.lostVotesUpTo, slot);
            case HEADER -> found.headerLost = true;
            case INSTANCE -> found.lostInstances.add(slot);
            case INSTANCE_END -> found.forgetInstance(slot);
            case BODY, DROP, FLOOR, READMITTED, GRANT, LOG_LOST, DROPPED ->
                record(number, group, tag, ByteBuffer.allocate(0));
        }
    }

    @Override
    public void lost(String where) {
        LOG.warn("Records are lost: {}", where);
        unknownLoss = where;
        youngerFrom = Long.MAX_VALUE;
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

    /**
     * Notes that the groups from this id on are younger than the loss. The record precedes the directory's entry for any
     * of them, so a restart that finds such a group finds this too. It names the negated id in place of a group.
     */
    public void noteYoungerFrom(long group, Journal directorysJournal) {
        if (!hasUnknownLoss() || group >= youngerFrom) return;
        youngerFrom = group;
        directorysJournal.append(-group, RecordKind.READMITTED.tag(0), RecordKind.NO_PAYLOAD);
    }

    /** Loads the votes of every group that has records. */
    public Map<Long, GroupLog> load(LongFunction<Journal> journals, Budget undecided, LogStore store) {
        Map<Long, GroupLog> logs = new TreeMap<>();
        groups.forEach((group, found) -> logs.put(group, load(group, found, journals.apply(group), undecided, store)));
        groups.clear();
        return logs;
    }

    /** The log of a group that has no records. */
    public GroupLog blank(long group, Journal journal, Budget undecided) {
        return new GroupLog(group, journal, undecided, newFound(group));
    }

    private GroupLog load(long group, FoundRecords found, Journal journal, Budget undecided, LogStore store) {
        // Trimming can take an entry's bodies and leave its own record, which lies a little later.
        found.index.dropThrough(Math.min(found.floor, found.index.lastSlotBelow(firstRecord)));
        GroupLog log = new GroupLog(group, journal, undecided, found);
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
        if (!found.lostInstances.isEmpty()) log.noteLostVote(Long.MAX_VALUE, found.damage);
        found.instanceRecords.forEach((key, record) -> {
            try {
                log.votes.recoverInstance(key, record, store);
            } catch (IOException | MalformedException e) {
                log.noteLostVote(Long.MAX_VALUE, String.valueOf(e.getMessage()));
            }
        });
        return log;
    }

    private FoundRecords of(long group) {
        return groups.computeIfAbsent(group, this::newFound);
    }

    private FoundRecords newFound(long group) {
        FoundRecords found = new FoundRecords();
        if (hasUnknownLoss() && group < youngerFrom) suspect(found);
        return found;
    }

    private void suspect(FoundRecords found) {
        found.lostVotesUpTo = Long.MAX_VALUE;
        found.damage = unknownLoss;
    }
}
