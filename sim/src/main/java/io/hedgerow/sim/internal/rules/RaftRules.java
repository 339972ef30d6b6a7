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

    private record Reign(Seat leader, long firstIndex) {}

    private final Decisions decisions;
    private final Consumer<Voters> onConfiguration;
    private final Map<Point, Entry> entries = new HashMap<>();
    private final Map<Long, Reign> reigns = new HashMap<>();
    private final Map<Header, Set<Long>> supporters = new HashMap<>();

    /** The best log that each candidate has claimed. */
    private final Map<Header, Point> claims = new HashMap<>();

    RaftRules(Decisions decisions, Consumer<Voters> onConfiguration) {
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
    public void sends(Seat seat, long to, int tag, Decoder message) {
        if (tag == ACCEPTED) {
            acknowledges(seat, message.varint(), message.varint());
        } else if (tag == VOTE) {
            requireSyncedVote(seat, new Header(message.varint(), to));
        } else if (tag == REQUEST_VOTE) {
            Header candidacy = new Header(message.varint(), seat.self);
            requireSyncedVote(seat, candidacy);
            Point claim = new Point(message.varint(), message.varint());
            claims.merge(candidacy, claim, BinaryOperator.maxBy(Point.UP_TO_DATE));
        }
    }

    private void requireSyncedVote(Seat seat, Header vote) {
        if (!hasVoted(seat.self, vote))
            seat.broke(Promise.SYNCED_FIRST, "has not synced its vote in term " + vote.term);
    }

    private boolean hasVoted(long member, Header vote) {
        return supporters.getOrDefault(vote, Set.of()).contains(member);
    }

    /** A leader counts only entries of its own term, and a member may know a committed one from catching up. */
    private void acknowledges(Seat seat, long term, long index) {
        Reign reign = reigns.get(term);
        if ((reign != null && index < reign.firstIndex) || decisions.has(index)) return;
        if (!holds(seat.self, new Point(index, term))) {
            seat.broke(Promise.SYNCED_FIRST, "acknowledges entry " + index + " of term " + term + ", which it lacks");
        }
    }

    private boolean holds(long member, Point point) {
        Entry entry = entries.get(point);
        return entry != null && entry.holders.contains(member);
    }

    @Override
    public void storesHeader(Seat seat, byte[] header) {
        Header before = Header.of(seat.host.header());
        Header after = Header.of(header);
        boolean voteChanges = after.term == before.term && before.vote != Host.NOBODY && after.vote != before.vote;
        if (after.term < before.term || voteChanges) {
            seat.broke(Promise.KEPT_WORD, "goes back on its term or its vote in term " + before.term);
        }
        if (after.vote == Host.NOBODY || after.vote == seat.self) return;
        Point claim = claims.get(after);
        long lastIndex = seat.host.slots().isEmpty()
                ? seat.host.prefix()
                : seat.host.slots().lastKey();
        if (claim == null || Point.UP_TO_DATE.compare(claim, new Point(lastIndex, termAt(seat, lastIndex))) < 0) {
            seat.broke(Promise.KEPT_WORD, "votes in term " + after.term + " for a log that is behind its own");
        }
    }

    @Override
    public void headerSynced(long member, byte[] header) {
        supporters.computeIfAbsent(Header.of(header), any -> new HashSet<>()).add(member);
    }

    @Override
    public void stores(Seat seat, long slot, SlotState state) {
        Value value = state.values().get(0);
        Point point = new Point(slot, termOf(value));
        long previousTerm = termAt(seat, slot - 1);
        Entry known = entries.putIfAbsent(point, new Entry(value, previousTerm, new HashSet<>()));
        if (known == null) {
            creates(seat, point, value);
        } else if (!known.value.equals(value) || known.previousTerm != previousTerm) {
            seat.broke(Promise.SAFE_PROPOSALS, "stores " + point + " unlike its leader, or after another entry");
        }
    }

    private void creates(Seat seat, Point point, Value value) {
        Voters voters = latestVoters(seat);
        Reign reign = reigns.putIfAbsent(point.term, new Reign(seat, point.index));
        if (reign == null && !Quorums.of(voters, voter -> hasVoted(voter, new Header(point.term, seat.self)))) {
            seat.broke(Promise.REAL_QUORUMS, "leads term " + point.term + " without a quorum's synced votes");
        }
        if ((reign != null && reign.leader != seat) || Header.of(seat.host.header()).term != point.term) {
            seat.broke(Promise.REAL_QUORUMS, "makes an entry of term " + point.term + ", which it does not lead");
        }
        Voters next = votersIn(value);
        if (next == null) return;
        onConfiguration.accept(next);
        boolean overlaps = voters.outgoing().isEmpty()
                ? next.outgoing().equals(voters.members())
                : next.equals(Voters.of(voters.members()));
        long last = lastConfigurationIndex(seat);
        if (!overlaps || (last != 0 && !decisions.has(last))) {
            seat.broke(Promise.SAFE_PROPOSALS, "changes the voters other than by a committed joint configuration");
        }
    }

    @Override
    public void voteSynced(long member, long slot, SlotState state) {
        Entry entry = entries.get(new Point(slot, termOf(state.values().get(0))));
        if (entry != null) entry.holders.add(member);
    }

    /** Entries that are kept after one which was overruled would be offered, and acknowledged, as if they followed. */
    @Override
    public void followsPrefix(Seat seat) {
        long prefix = seat.host.prefix();
        SlotState next = seat.host.slots().get(prefix + 1);
        Entry entry = next == null
                ? null
                : entries.get(new Point(prefix + 1, termOf(next.values().get(0))));
        if (entry != null && entry.previousTerm != termAt(seat, prefix)) {
            seat.broke(Promise.SAFE_PROPOSALS, "keeps entries that do not follow its prefix " + prefix);
        }
    }

    /** Catching up may contradict any entry, but no message may remove one that the present leader could have counted. */
    @Override
    public void dropsFrom(Seat seat, long slot) {
        long term = Header.of(seat.host.header()).term;
        if (seat.receiving && termAt(seat, seat.host.slots().lastKey()) == term) {
            seat.broke(Promise.KEPT_WORD, "drops entries of its own term " + term + ", from " + slot + " on");
        }
    }

    @Override
    public void decides(Seat seat, long slot, Value value, boolean news) {
        long term = Header.of(seat.host.header()).term;
        Reign reign = reigns.get(term);
        if (reign == null || reign.leader != seat) {
            if (news) seat.broke(Promise.REAL_QUORUMS, "commits entry " + slot + " before any leader has");
            return;
        }
        // Section 3.6.2: however many hold an entry of an earlier term, a later leader may yet replace it.
        Voters voters = latestVoters(seat);
        Point own = new Point(Math.max(slot, reign.firstIndex), term);
        if (!decisions.has(own.index) && !Quorums.of(voters, voter -> holds(voter, own))) {
            seat.broke(Promise.REAL_QUORUMS, "commits entry " + slot + " before a quorum has synced " + own);
        }
    }

    private long termAt(Seat seat, long index) {
        SlotState stored = seat.host.slots().get(index);
        Value value = stored != null ? stored.values().get(0) : decisions.at(index);
        return value == null ? 0 : termOf(value);
    }

    private static Voters latestVoters(Seat seat) {
        SlotState stored = seat.host.slots().get(lastConfigurationIndex(seat));
        return stored == null
                ? seat.agreed.voters()
                : Objects.requireNonNull(votersIn(stored.values().get(0)));
    }

    /** The index of the last configuration beyond the prefix, or 0. */
    private static long lastConfigurationIndex(Seat seat) {
        for (Map.Entry<Long, SlotState> stored :
                seat.host.slots().descendingMap().entrySet()) {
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
