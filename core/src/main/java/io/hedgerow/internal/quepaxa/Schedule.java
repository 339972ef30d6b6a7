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
 * Who leads and in what order the others hedge: the fold of every {@link Lead} in the decided prefix.
 *
 * <p>A slot must never see two {@link Proposal#TOP} values. A leader uses that priority at most {@link #WINDOW} slots
 * beyond its prefix, so a leader that has not yet learned of a {@code Lead} in slot k stays below k + WINDOW, and the
 * next term starts there. The slots between are <em>void</em>: they count as empty, whatever their recorders hold. So
 * a change of leader needs one decision, however deep the pipeline.
 */
final class Schedule implements Agreed {
    static final int WINDOW = 256;

    private static final long LONG_SERVICE_SLOTS = 1000;

    private final Voters voters;
    private final List<Standing> order;
    private long term;
    private long firstSlot;
    private Lead reign = new Lead(0, Host.NOBODY, 0, Lead.Reason.BEST, 0);
    private long incumbent = Host.NOBODY;
    private long surveyTerm = 1;

    private Schedule(Voters voters, List<Standing> order, long firstSlot) {
        this.voters = voters;
        this.order = new ArrayList<>(order);
        this.firstSlot = firstSlot;
    }

    static Schedule initial(Voters voters, long firstSlot) {
        List<Standing> order = voters.members().stream()
                .map(member -> new Standing(member, 0, 0, 0, 0))
                .toList();
        return new Schedule(voters, order, firstSlot);
    }

    static Schedule read(Decoder in) {
        Schedule schedule = new Schedule(Voters.read(in), in.list(Standing::read), in.varint());
        schedule.term = in.varint();
        schedule.reign = Lead.read(in);
        schedule.incumbent = in.i64();
        schedule.surveyTerm = in.varint();
        return schedule;
    }

    @Override
    public void write(Encoder out) {
        voters.write(out);
        out.list(order, Standing::write).varint(firstSlot).varint(term);
        reign.write(out);
        out.i64(incumbent).varint(surveyTerm);
    }

    @Override
    public void fold(long slot, Value value) {
        Lead lead = Lead.in(value.note());
        if (lead == null || lead.term() != term) return;
        if (lead.leader() != Host.NOBODY && !voters.contains(lead.leader())) return;
        term++;
        boolean longService = slot - firstSlot >= LONG_SERVICE_SLOTS;
        order.replaceAll(standing -> after(lead, standing, longService));
        order.sort(Comparator.comparing((Standing standing) -> standing.member() != lead.leader())
                .thenComparing(Standing.RANKING));
        if (lead.reason() == Lead.Reason.SURVEY) surveyTerm = term;
        if (!lead.reason().isTrial()) incumbent = lead.leader();
        reign = lead;
        firstSlot = slot + WINDOW;
    }

    private Standing after(Lead lead, Standing standing, boolean longService) {
        if (standing.member() == lead.leader())
            return standing.chosen(term, lead.reason().isTrial());
        if (standing.member() != leader()) return standing;
        return lead.reason() == Lead.Reason.TAKEOVER
                ? standing.deposed(term, longService)
                : standing.retired(term, lead.outgoingCost());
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
        return reign.leader();
    }

    boolean isLeader(long member, long incarnation) {
        return reign.leader() == member && reign.incarnation() == incarnation;
    }

    boolean isLeaderless() {
        return term > 0 && leader() == Host.NOBODY;
    }

    /** Why this term began. */
    Lead.Reason reason() {
        return reign.reason();
    }

    /** The voters in hedging order, the leader first. */
    List<Standing> order() {
        return order;
    }

    /** The latest leader that was not on trial. */
    long incumbent() {
        return incumbent;
    }

    /** Whether the current survey has yet to try a voter. */
    boolean isUntried(Standing standing) {
        return standing.triedIn() < surveyTerm;
    }

    boolean isFirstSurvey() {
        return surveyTerm == 1;
    }
}
