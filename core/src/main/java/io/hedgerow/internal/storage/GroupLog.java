package io.hedgerow.internal.storage;

import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.history.Decision;
import io.hedgerow.internal.history.Entry;
import io.hedgerow.internal.shared.Budget;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.spi.LogStore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One group's share of the log: its entries, its votes, and what recovery found to be missing. It belongs to the loop. */
public final class GroupLog {
    private static final Logger LOG = LoggerFactory.getLogger(GroupLog.class);

    /** The most entries that one read returns. */
    public static final int MAX_READ = 4096;

    /** What a group that is behind may always hold of slots beyond its prefix, however much the others hold. */
    private static final long FAIR_UNDECIDED_BYTES = 256 << 10;

    private final long group;
    private final Budget undecided;
    private final Journal journal;
    private final Bodies bodies;
    public final Votes votes;
    public final EntryIndex index;
    public final GrantLog grant;

    private long floor;
    private long floorRecord = Long.MAX_VALUE;
    private long reach;
    private long lostVotesUpTo;
    private String damage;
    private boolean dropped;

    GroupLog(long group, Journal journal, Budget undecided, FoundRecords found) {
        this.group = group;
        this.journal = journal;
        this.undecided = undecided;
        bodies = new Bodies(group, journal, undecided);
        votes = new Votes(group, journal, bodies);
        index = found.index;
        grant = new GrantLog(group, journal, found.grant);
        floor = found.floor;
        if (found.floorRecord != 0) floorRecord = found.floorRecord;
        reach = found.reach;
        lostVotesUpTo = found.headerLost ? Long.MAX_VALUE : found.lostVotesUpTo;
        damage = found.damage;
    }

    /** The furthest that this replica's prefix has ever been. Votes up to there are gone, so it must get there again. */
    public long reach() {
        return reach;
    }

    /** Whether a vote beyond the prefix may have been lost. If so, any new one could contradict it. */
    public boolean lostVotesBeyond(long prefix) {
        return lostVotesUpTo > prefix;
    }

    /** Whether only a new epoch can make up for what was lost. */
    public boolean awaitsReadmission() {
        return lostVotesUpTo == Long.MAX_VALUE;
    }

    /** Where storage was found damaged, or nothing. */
    public String damage() {
        return damage;
    }

    public void noteDamage(String where) {
        damage = where;
    }

    void noteLostVote(long slot, String where) {
        lostVotesUpTo = Math.max(lostVotesUpTo, slot);
        damage = where;
    }

    /** Records that earlier damage no longer matters: the group is new, or in an epoch begun since the damage. */
    public void readmit() {
        lostVotesUpTo = 0;
        // With the reach, since losing the seal's own entry too must not let it vote in the epoch before.
        journal.append(group, RecordKind.READMITTED.tag(reach), RecordKind.NO_PAYLOAD);
    }

    /** Whether the node holds all the undecided batches that it may, and this group more than its share of them. */
    public boolean holdsTooManyVotes() {
        return bodies.pinnedBytes() > FAIR_UNDECIDED_BYTES && undecided.isSpent();
    }

    /** Whether the disk has fallen so far behind that the group must stop taking in work. */
    public boolean isCongested() {
        return journal.isCongested();
    }

    public void append(Entry entry) {
        if (dropped) return; // a halted replica's entries may still be on their way back from the disk
        Decision decision = entry.decision();
        Encoder value = new Encoder();
        long oldestBody = bodies.write(decision.value(), value);
        byte[] accepted = entry.accepted().toByteArray();
        long record = journal.append(
                group,
                RecordKind.ENTRY.tag(decision.slot()),
                number -> new Encoder(value.size() + 40)
                        .varint(entry.positionBefore())
                        .varint(number - Math.min(oldestBody, number))
                        .varint(decision.previous())
                        .varint(decision.slot())
                        .bytes(accepted)
                        .raw(value.array(), 0, value.size())
                        .toByteArray());
        long oldest = Math.min(oldestBody, record);
        index.put(decision.slot(), record, oldest, entry.positionBefore());
        bodies.unpin(decision.value());
        passed(decision.slot());
    }

    /** Records that a durable snapshot covers a slot. That slot is the <i>floor</i>: entries up to it may be trimmed. */
    public void raiseFloor(long slot) {
        if (slot > floor) {
            floor = slot;
            appendFloor();
            if (index.lastSlot() < slot) index.dropThrough(slot);
        }
        passed(slot);
    }

    /** Logs again everything but entries that depends on a record below the boundary. */
    public void moveAbove(long boundary) {
        votes.moveAbove(boundary);
        grant.moveAbove(boundary);
        if (floorRecord < boundary) appendFloor();
    }

    /** Reads entries off the loop, until one cannot be read or about this many bytes have been, and hands them to the loop. */
    public void read(long[] records, long bytes, Consumer<List<Entry>> then) {
        journal.read(
                store -> {
                    List<Entry> entries = new ArrayList<>();
                    long room = bytes;
                    try {
                        while (entries.size() < records.length && room > 0) {
                            Entry entry = readEntry(store, records[entries.size()]);
                            entries.add(entry);
                            room -= entry.decision().value().sizeBytes();
                        }
                    } catch (IOException e) {
                        if (entries.isEmpty())
                            LOG.warn("An entry of group {} cannot be read: {}", group, e.getMessage());
                    }
                    return entries;
                },
                then);
    }

    /** Frees the memory of a group that was deleted. Its records go when their part of the log does. */
    public void discard() {
        votes.clear();
    }

    /** Voids all of the group's records, and runs the action once that is durable. */
    public void drop(Runnable whenDurable) {
        dropped = true;
        discard();
        journal.whenDurable(journal.append(group, RecordKind.DROPPED.tag(0), RecordKind.NO_PAYLOAD), whenDurable);
    }

    private static Entry readEntry(LogStore store, long record) throws IOException {
        Decoder in = new Decoder(store.read(record));
        long positionBefore = in.varint();
        in.varint(); // how far back its bodies lie, which only the index needs
        long previous = in.varint();
        long slot = in.varint();
        BitSet accepted = BitSet.valueOf(in.bytes());
        Value value = Bodies.read(in, store, (batch, at) -> {});
        return new Entry(new Decision(previous, slot, value), positionBefore, accepted);
    }

    private void appendFloor() {
        floorRecord = journal.append(group, RecordKind.FLOOR.tag(floor), RecordKind.NO_PAYLOAD);
    }

    private void passed(long slot) {
        reach = Math.max(reach, slot);
        votes.freeThrough(slot);
    }
}
