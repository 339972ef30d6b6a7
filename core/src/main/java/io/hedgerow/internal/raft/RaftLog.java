package io.hedgerow.internal.raft;

import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.SlotState;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.consensus.Voters;
import io.hedgerow.internal.invariant.InvariantViolation;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * The end of the log: every entry after {@code base}, where {@code base <= prefix <= commit <= last}. Entries beyond
 * the host's prefix are also in its store. Those up to the prefix are only in memory, and only while a follower needs
 * them.
 *
 * <p>The runtime may move the prefix by catching up, onto entries that contradict the ones here, and even while no core
 * runs. So each entry is stored with the term of the one before it, which shows whether it still follows the prefix.
 */
final class RaftLog {
    /** The term of an index that is compacted or not yet written. It matches nothing; 0 would match an empty log. */
    private static final long UNKNOWN = -1;

    /** The most that is kept of the prefix. A follower that is further behind catches up through the runtime. */
    static final long MAX_RETAINED_BYTES = 32L << 20;

    private final Host<Message> host;
    private final CommittedState committed;
    private final List<Entry> entries = new ArrayList<>();
    private long base;
    private long baseTerm;
    private long commit;
    private long retainedBytes;
    private long uncommittedBytes;
    private Voters voters;
    private long votersIndex;

    RaftLog(CommittedState committed, Host<Message> host) {
        this.host = host;
        this.committed = committed;
        voters = committed.voters();
        restartAt(host.prefix());
        if (!load()) discardStoredSuffix();
    }

    private boolean load() {
        for (Map.Entry<Long, SlotState> stored : host.slots().entrySet()) {
            if (stored.getKey() != lastIndex() + 1) {
                throw new InvariantViolation("a gap in the Raft log", lastIndex(), stored.getKey());
            }
            if (new Decoder(stored.getValue().state()).varint() != termAt(lastIndex())) return false;
            remember(Entry.of(stored.getValue().values().get(0)));
        }
        return true;
    }

    long base() {
        return base;
    }

    long commit() {
        return commit;
    }

    long lastIndex() {
        return base + entries.size();
    }

    EntryId last() {
        return idAt(lastIndex());
    }

    EntryId idAt(long index) {
        return new EntryId(index, termAt(index));
    }

    long termAt(long index) {
        if (index < base || index > lastIndex()) return UNKNOWN;
        return index == base ? baseTerm : entry(index).term();
    }

    Entry entry(long index) {
        return entries.get((int) (index - base - 1));
    }

    long uncommittedBytes() {
        return uncommittedBytes;
    }

    /** The latest configuration, which is in force whether or not it is committed (section 4.1). */
    Voters voters() {
        return voters;
    }

    boolean areVotersCommitted() {
        return votersIndex <= commit;
    }

    /** As many of the entries after an index as fit in a message. */
    List<Entry> after(long index) {
        List<Entry> slice = new ArrayList<>();
        long bytes = 0;
        for (long next = index + 1; next <= lastIndex() && bytes < host.tuning().pageBytes(); next++) {
            slice.add(entry(next));
            bytes += entry(next).value().sizeBytes();
        }
        return slice;
    }

    /**
     * The last index at which this log can match one that holds the given entry, looking no further than that entry. It
     * skips whole terms. The result is below {@link #base} if the answer lies in the compacted part.
     */
    long lastPossibleMatch(long index, long term) {
        long match = Math.min(index, lastIndex());
        while (termAt(match) > term) match--;
        return match;
    }

    /** Where another member should try next, after it offered entries that follow one which is not here. */
    EntryId hintBefore(EntryId missing) {
        return idAt(Math.max(base, lastPossibleMatch(missing.index() - 1, missing.term())));
    }

    void append(Entry entry) {
        byte[] previousTerm = new Encoder(10).varint(termAt(lastIndex())).toByteArray();
        host.store(lastIndex() + 1, new SlotState(previousTerm, List.of(entry.value())));
        remember(entry);
    }

    private void remember(Entry entry) {
        entries.add(entry);
        uncommittedBytes += entry.value().sizeBytes();
        if (entry.voters() != null) {
            voters = entry.voters();
            votersIndex = lastIndex();
        }
    }

    /**
     * Takes entries from another log, if they connect to this one. It truncates only at a real conflict: a short, late
     * message must not remove what a longer one has added and acknowledged.
     */
    boolean merge(EntryId previous, List<Entry> offered) {
        if (previous.index() >= base && termAt(previous.index()) != previous.term()) return false;
        long index = previous.index();
        for (Entry entry : offered) {
            if (++index < base || termAt(index) == entry.term()) continue;
            // Catching up can show this member a decision before it learns of the term that deposed the sender.
            if (index <= commit) return false;
            if (index <= lastIndex()) truncateFrom(index);
            append(entry);
        }
        return true;
    }

    private void truncateFrom(long index) {
        if (index <= commit) throw new InvariantViolation("a committed entry would be truncated", index, commit);
        host.count("raft.truncated");
        host.dropFrom(index);
        while (lastIndex() >= index) {
            uncommittedBytes -= entries.remove(entries.size() - 1).value().sizeBytes();
        }
        if (votersIndex >= index) restoreVoters();
    }

    private void restoreVoters() {
        host.count("raft.configuration_truncated");
        for (votersIndex = lastIndex(); votersIndex > base; votersIndex--) {
            Voters earlier = entry(votersIndex).voters();
            if (earlier != null) {
                voters = earlier;
                return;
            }
        }
        voters = committed.voters();
    }

    void commitTo(long index) {
        if (index > lastIndex()) throw new InvariantViolation("a commit beyond the end of the log", index, lastIndex());
        while (commit < index) {
            Value value = commitNext();
            host.decided(commit, value);
        }
    }

    private Value commitNext() {
        Value value = entry(++commit).value();
        long bytes = value.sizeBytes();
        uncommittedBytes -= bytes;
        retainedBytes += bytes;
        return value;
    }

    /** Follows the prefix by one slot. Returns false if this log did not hold that entry. */
    boolean learned(long slot) {
        if (termAt(slot) == committed.lastTerm()) {
            while (commit < slot) commitNext();
            return true;
        }
        if (slot <= commit) throw new InvariantViolation("a committed entry was replaced", slot, termAt(slot));
        boolean hadSuffix = lastIndex() > slot;
        restartAt(slot);
        if (hadSuffix) discardStoredSuffix();
        return false;
    }

    private void restartAt(long prefix) {
        entries.clear();
        base = prefix;
        baseTerm = committed.lastTerm();
        commit = prefix;
        retainedBytes = 0;
        uncommittedBytes = 0;
        voters = committed.voters();
        votersIndex = prefix;
    }

    private void discardStoredSuffix() {
        host.count("raft.suffix_discarded");
        host.dropFrom(lastIndex() + 1);
    }

    /** Forgets the prefix up to an index, and more if too much would remain. */
    void compact(long index) {
        int count = 0;
        while (base + count < host.prefix() && (base + count < index || retainedBytes > MAX_RETAINED_BYTES)) {
            Entry entry = entries.get(count++);
            retainedBytes -= entry.value().sizeBytes();
            baseTerm = entry.term();
        }
        if (count > 0) entries.subList(0, count).clear();
        base += count;
    }
}
