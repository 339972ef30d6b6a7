package io.hedgerow.internal.quepaxa;

import io.hedgerow.internal.consensus.Agreed;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.consensus.Voters;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Who leads and in what order the others hedge: the fold of every {@link LeaderChange} in the decided prefix.
 *
 * <p>A slot must never see two {@link Proposal#TOP} values. A leader uses that priority at most {@link #WINDOW} slots
 * beyond its prefix, so a leader that has not yet learned of a {@code LeaderChange} in slot k stays below k + WINDOW,
 * and the next term starts there. The slots between are <em>void</em>: they count as empty, whatever their recorders
 * hold. So a change of leader needs one decision, however deep the pipeline.
 */
final class Schedule implements Agreed {
    static final int WINDOW = 256;

    private static final long LONG_SERVICE_SLOTS = 1000;

    private final Voters voters;
    private final List<VoterStats> order;
    private long term;
    private long firstSlot;
    private LeaderChange current = new LeaderChange(0, Host.NOBODY, 0, LeaderChange.Reason.BEST, 0);
    private long incumbent = Host.NOBODY;
    private long surveyTerm = 1;

    private Schedule(Voters voters, List<VoterStats> order, long firstSlot) {
        this.voters = voters;
        this.order = new ArrayList<>(order);
        this.firstSlot = firstSlot;
    }

    static Schedule initial(Voters voters, long firstSlot) {
        List<VoterStats> order = voters.members().stream()
                .map(member -> new VoterStats(member, 0, 0, 0, 0))
                .toList();
        return new Schedule(voters, order, firstSlot);
    }

    static Schedule read(Decoder in) {
        Schedule schedule = new Schedule(Voters.read(in), in.list(VoterStats::read), in.varint());
        schedule.term = in.varint();
        schedule.current = LeaderChange.read(in);
        schedule.incumbent = in.i64();
        schedule.surveyTerm = in.varint();
        return schedule;
    }

    @Override
    public void write(Encoder out) {
        voters.write(out);
        out.list(order, VoterStats::write).varint(firstSlot).varint(term);
        current.write(out);
        out.i64(incumbent).varint(surveyTerm);
    }

    @Override
    public void fold(long slot, Value value) {
        LeaderChange change = LeaderChange.in(value.note());
        if (change == null || change.term() != term) return;
        if (change.leader() != Host.NOBODY && !voters.contains(change.leader())) return;
        term++;
        boolean longService = slot - firstSlot >= LONG_SERVICE_SLOTS;
        order.replaceAll(stats -> after(change, stats, longService));
        order.sort(Comparator.comparing((VoterStats stats) -> stats.member() != change.leader())
                .thenComparing(VoterStats.RANKING));
        if (change.reason() == LeaderChange.Reason.SURVEY) surveyTerm = term;
        if (!change.reason().isTrial()) incumbent = change.leader();
        current = change;
        firstSlot = slot + WINDOW;
    }

    private VoterStats after(LeaderChange change, VoterStats stats, boolean longService) {
        if (stats.member() == change.leader())
            return stats.chosen(term, change.reason().isTrial());
        if (stats.member() != leader()) return stats;
        return change.reason() == LeaderChange.Reason.TAKEOVER
                ? stats.deposed(term, longService)
                : stats.retired(term, change.outgoingCost());
    }

    @Override
    public Voters voters() {
        return voters;
    }

    /** Counts the changes of leader. Term 0 has none yet. */
    long term() {
        return term;
    }

    /** The first slot of this term. Any between the prefix and it are void. */
    long firstSlot() {
        return firstSlot;
    }

    long leader() {
        return current.leader();
    }

    boolean isLeader(long member, long incarnation) {
        return current.leader() == member && current.incarnation() == incarnation;
    }

    boolean isLeaderless() {
        return term > 0 && leader() == Host.NOBODY;
    }

    /** Why this term began. */
    LeaderChange.Reason reason() {
        return current.reason();
    }

    /** The voters in hedging order, the leader first. */
    List<VoterStats> order() {
        return order;
    }

    /** The latest leader that was not on trial. */
    long incumbent() {
        return incumbent;
    }

    /** Whether the current survey has yet to try a voter. */
    boolean isUntried(VoterStats stats) {
        return stats.triedIn() < surveyTerm;
    }

    boolean isFirstSurvey() {
        return surveyTerm == 1;
    }
}
