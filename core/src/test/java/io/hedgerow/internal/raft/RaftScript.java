package io.hedgerow.internal.raft;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.internal.consensus.CoreCluster;
import io.hedgerow.internal.consensus.Envelope;
import io.hedgerow.internal.consensus.Tuning;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.raft.Message.Append;
import io.hedgerow.internal.raft.Message.PreVote;
import io.hedgerow.internal.raft.Message.TimeoutNow;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;

/** The vocabulary of Raft's scenarios. The cluster checks agreement and the freshness of reads at every step. */
abstract class RaftScript {
    static final Duration TIMEOUT = Duration.ofNanos(Tuning.DEFAULT.electionTimeoutNanos());
    static final Duration TICK = TIMEOUT.dividedBy(10);
    static final Duration RECOVERY = Duration.ofSeconds(10);

    CoreCluster<Message, CommittedState> cluster;

    /** Starts a cluster in which member 1 leads term 1, and everyone durably knows that its no-op is committed. */
    void start(int voters, int learners) {
        cluster = new CoreCluster<>(new Raft(), voters, learners, 1, 1).start().settle();
        for (long member : cluster.members()) cluster.catchUp(member, 1).sync(member);
        cluster.resetCounts();
    }

    /** Like {@link #start}, but from then on nobody is elected or catches up unless the script says so. */
    void startByHand(int voters, int learners) {
        start(voters, learners);
        cluster.automaticCatchUp(false);
        loseOnly(envelope -> false);
    }

    /** Replaces the rule for lost messages, in a cluster that is run by hand. */
    void loseOnly(Predicate<Envelope<Message>> chosen) {
        cluster.release().lose(chosen.or(kind(PreVote.class)));
    }

    /** Makes a member start a real election at once, as a transfer does. */
    void campaign(long member) {
        long other = member == 1 ? 2 : 1;
        cluster.deliver(List.of(new Envelope<>(other, member, new TimeoutNow(term(member)), 0)));
    }

    /** A member whose term is behind loses its first election or two. */
    void elect(long member) {
        for (int attempt = 0; attempt < 3 && !leads(member); attempt++) {
            campaign(member);
            cluster.settle();
        }
        assertThat(leads(member)).as("member %d leads", member).isTrue();
    }

    void changeVoters(long member, Long... to) {
        List<Long> from = cluster.host(member).agreed().voters().members();
        cluster.on(member, core -> core.changeVoters(from, List.of(to)));
    }

    /** Mends everything, and demands that all running members end with exactly these batches. */
    void assertAllEndWith(String... texts) {
        cluster.heal().automaticCatchUp(true).advance(RECOVERY);
        for (long member : cluster.members()) {
            if (cluster.host(member).isUp()) assertThat(cluster.applied(member)).containsExactly(texts);
        }
    }

    void awaitService(long member, Duration limit) {
        cluster.runUntil(cluster.host(member)::isServed, limit);
    }

    RaftCore core(long member) {
        return (RaftCore) cluster.host(member).core();
    }

    boolean leads(long member) {
        return core(member).role() instanceof Leader;
    }

    long term(long member) {
        return core(member).state.term();
    }

    /** A batch that fills a value, and so a message. */
    static String large(String text) {
        return text.repeat(Value.FULL_BYTES / text.length() + 1);
    }

    static Predicate<Envelope<Message>> kind(Class<? extends Message> type) {
        return envelope -> envelope.is(type);
    }

    static Predicate<Envelope<Message>> from(long member) {
        return envelope -> envelope.from() == member;
    }

    static Predicate<Envelope<Message>> to(long member) {
        return envelope -> envelope.to() == member;
    }

    static Predicate<Envelope<Message>> appendOf(Predicate<Entry> wanted) {
        return envelope -> envelope.message() instanceof Append append
                && append.entries().stream().anyMatch(wanted);
    }
}
