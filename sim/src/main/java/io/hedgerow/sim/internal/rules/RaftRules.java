package io.hedgerow.sim.internal.rules;

import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.SlotState;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.consensus.Voters;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.sim.internal.check.Violation.Promise;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Raft's rules, as in figure 3.2 and chapter 4 of Ongaro's dissertation. */
final class RaftRules implements Rules {
    private static final int ACCEPTED = 1;
    private static final int REQUEST_VOTE = 11;
    private static final int VOTE = 12;

    private record Point(long index, long term) {
        static final Comparator<Point> UP_TO_DATE =
                Comparator.comparingLong(Point::term).thenComparingLong(Point::index);
    }

    /** A term, and whom a member voted for in it. */
    private record Header(long term, long vote) {
        static Header of(byte[] stored) {
            if (stored.length == 0) return new Header(0, Host.NOBODY);
            Decoder in = new Decoder(stored);
            return new Header(in.varint(), in.i64());
        }
    }

    /** An entry as its leader made it, and the members that have ever synced it. */
    private record Entry(Value value, long previousTerm, Set<Long> holders) {}

    private record Reign(CoreView leader, long firstIndex) {}

    private final Decisions decisions;
    private final Quorums quorums;
    private final Consumer<Voters> onConfiguration;
    private final Map<Point, Entry> entries = new HashMap<>();
    private final Map<Long, Reign> reigns = new HashMap<>();
    private final Map<Header, Set<Long>> supporters = new HashMap<>();

    /** The best log that each candidate has claimed. */
    private final Map<Header, Point> claims = new HashMap<>();

    RaftRules(Decisions decisions, Consumer<Voters> onConfiguration, Quorums quorums) {
        this.quorums = quorums;
        this.decisions = decisions;
        this.onConfiguration = onConfiguration;
    }

    @Override
    public @Nullable String bindingName(int tag) {
        return switch (tag) {
            case ACCEPTED -> "an acknowledgement";
            case REQUEST_VOTE -> "a request for votes";
            case VOTE -> "a vote";
            default -> null;
        };
    }

    @Override
    public void sends(CoreView core, long to, int tag, Decoder message) {
        if (tag == ACCEPTED) {
            acknowledges(core, message.varint(), message.varint());
        } else if (tag == VOTE) {
            requireSyncedVote(core, new Header(message.varint(), to));
        } else if (tag == REQUEST_VOTE) {
            Header candidacy = new Header(message.varint(), core.self);
            requireSyncedVote(core, candidacy);
            Point claim = new Point(message.varint(), message.varint());
            claims.merge(candidacy, claim, BinaryOperator.maxBy(Point.UP_TO_DATE));
        }
    }

    private void requireSyncedVote(CoreView core, Header vote) {
        if (!hasVoted(core.self, vote))
            core.broke(Promise.SYNCED_FIRST, "has not synced its vote in term " + vote.term);
    }

    private boolean hasVoted(long member, Header vote) {
        return supporters.getOrDefault(vote, Set.of()).contains(member);
    }

    /** A leader counts only entries of its own term, and a member may know a committed one from catching up. */
    private void acknowledges(CoreView core, long term, long index) {
        Reign reign = reigns.get(term);
        if ((reign != null && index < reign.firstIndex) || decisions.has(index)) return;
        if (!holds(core.self, new Point(index, term))) {
            core.broke(Promise.SYNCED_FIRST, "acknowledges entry " + index + " of term " + term + ", which it lacks");
        }
    }

    private boolean holds(long member, Point point) {
        Entry entry = entries.get(point);
        return entry != null && entry.holders.contains(member);
    }

    @Override
    public void storesHeader(CoreView core, byte[] header) {
        Header before = Header.of(core.host.header());
        Header after = Header.of(header);
        boolean voteChanges = after.term == before.term && before.vote != Host.NOBODY && after.vote != before.vote;
        if (after.term < before.term || voteChanges) {
            core.broke(Promise.KEPT_WORD, "goes back on its term or its vote in term " + before.term);
        }
        if (after.vote == Host.NOBODY || after.vote == core.self) return;
        Point claim = claims.get(after);
        long lastIndex = core.host.slots().isEmpty()
                ? core.host.prefix()
                : core.host.slots().lastKey();
        if (claim == null || Point.UP_TO_DATE.compare(claim, new Point(lastIndex, termAt(core, lastIndex))) < 0) {
            core.broke(Promise.KEPT_WORD, "votes in term " + after.term + " for a log that is behind its own");
        }
    }

    @Override
    public void headerSynced(long member, byte[] header) {
        supporters.computeIfAbsent(Header.of(header), any -> new HashSet<>()).add(member);
    }

    @Override
    public void stores(CoreView core, long slot, SlotState state) {
        Value value = state.values().get(0);
        Point point = new Point(slot, termOf(value));
        long previousTerm = termAt(core, slot - 1);
        Entry known = entries.putIfAbsent(point, new Entry(value, previousTerm, new HashSet<>()));
        if (known == null) {
            creates(core, point, value);
        } else if (!known.value.equals(value) || known.previousTerm != previousTerm) {
            core.broke(Promise.SAFE_PROPOSALS, "stores " + point + " unlike its leader, or after another entry");
        }
    }

    private void creates(CoreView core, Point point, Value value) {
        Voters voters = latestVoters(core);
        Reign reign = reigns.putIfAbsent(point.term, new Reign(core, point.index));
        if (reign == null && !quorums.recover(voters, voter -> hasVoted(voter, new Header(point.term, core.self)))) {
            core.broke(Promise.REAL_QUORUMS, "leads term " + point.term + " without a quorum's synced votes");
        }
        if ((reign != null && reign.leader != core) || Header.of(core.host.header()).term != point.term) {
            core.broke(Promise.REAL_QUORUMS, "makes an entry of term " + point.term + ", which it does not lead");
        }
        Voters next = votersIn(value);
        if (next == null) return;
        if (quorums.areTiedToVoters())
            core.broke(Promise.SAFE_PROPOSALS, "changes the voters to which a grant or a commit quorum belongs");
        onConfiguration.accept(next);
        boolean overlaps = voters.outgoing().isEmpty()
                ? next.outgoing().equals(voters.members())
                : next.equals(Voters.of(voters.members()));
        long last = lastConfigurationIndex(core);
        if (!overlaps || (last != 0 && !decisions.has(last))) {
            core.broke(Promise.SAFE_PROPOSALS, "changes the voters other than by a committed joint configuration");
        }
    }

    @Override
    public void voteSynced(long member, long slot, SlotState state) {
        Entry entry = entries.get(new Point(slot, termOf(state.values().get(0))));
        if (entry != null) entry.holders.add(member);
    }

    /** Entries that are kept after one which was overruled would be offered, and acknowledged, as if they followed. */
    @Override
    public void followsPrefix(CoreView core) {
        long prefix = core.host.prefix();
        SlotState next = core.host.slots().get(prefix + 1);
        Entry entry = next == null
                ? null
                : entries.get(new Point(prefix + 1, termOf(next.values().get(0))));
        if (entry != null && entry.previousTerm != termAt(core, prefix)) {
            core.broke(Promise.SAFE_PROPOSALS, "keeps entries that do not follow its prefix " + prefix);
        }
    }

    /**
     * Catching up may contradict any entry, but no message may remove one that the present leader could have counted.
     */
    @Override
    public void dropsFrom(CoreView core, long slot) {
        long term = Header.of(core.host.header()).term;
        if (core.receiving && termAt(core, core.host.slots().lastKey()) == term) {
            core.broke(Promise.KEPT_WORD, "drops entries of its own term " + term + ", from " + slot + " on");
        }
    }

    @Override
    public void decides(CoreView core, long slot, Value value, boolean news) {
        long term = Header.of(core.host.header()).term;
        Reign reign = reigns.get(term);
        if (reign == null || reign.leader != core) {
            if (news) core.broke(Promise.REAL_QUORUMS, "commits entry " + slot + " before any leader has");
            return;
        }
        // Section 3.6.2: however many hold an entry of an earlier term, a later leader may yet replace it.
        Voters voters = latestVoters(core);
        Point own = new Point(Math.max(slot, reign.firstIndex), term);
        if (!decisions.has(own.index) && !quorums.commit(voters, voter -> holds(voter, own))) {
            core.broke(Promise.REAL_QUORUMS, "commits entry " + slot + " before a quorum has synced " + own);
        }
    }

    private long termAt(CoreView core, long index) {
        SlotState stored = core.host.slots().get(index);
        Value value = stored != null ? stored.values().get(0) : decisions.at(index);
        return value == null ? 0 : termOf(value);
    }

    private static Voters latestVoters(CoreView core) {
        SlotState stored = core.host.slots().get(lastConfigurationIndex(core));
        return stored == null
                ? core.agreed.voters()
                : Objects.requireNonNull(votersIn(stored.values().get(0)));
    }

    /** The index of the last configuration beyond the prefix, or 0. */
    private static long lastConfigurationIndex(CoreView core) {
        for (Map.Entry<Long, SlotState> stored :
                core.host.slots().descendingMap().entrySet()) {
            if (votersIn(stored.getValue().values().get(0)) != null) return stored.getKey();
        }
        return 0;
    }

    private static long termOf(Value value) {
        return new Decoder(value.note()).varint();
    }

    private static @Nullable Voters votersIn(Value value) {
        Decoder note = new Decoder(value.note());
        note.varint();
        return note.remaining() == 0 ? null : Voters.read(note);
    }
}
