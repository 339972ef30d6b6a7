package io.hedgerow.internal.quepaxa;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;

import io.hedgerow.internal.consensus.CoreCluster;
import io.hedgerow.internal.consensus.Envelope;
import io.hedgerow.internal.consensus.Tuning;
import java.util.function.Predicate;

/** Ready-made clusters, and names for the messages that scripts pick out. */
final class Clusters {
    static final Predicate<Envelope<Message>> LOCAL = Envelope::isLocal;
    static final Predicate<Envelope<Message>> ANY = envelope -> true;

    private Clusters() {}

    /** Member 1 leads, nothing is under way, and no step takes any time. */
    static CoreCluster<Message, Schedule> led(int voters) {
        return elect(new CoreCluster<>(new QuePaxa(), voters));
    }

    /** As {@link #led}, with a round trip of 0.2 ms and a sync of 0.5 ms. */
    static CoreCluster<Message, Schedule> lan(int voters) {
        return elect(new CoreCluster<>(new QuePaxa(), voters)
                .linkDelay(ofNanos(100_000))
                .syncDelay(ofNanos(500_000)));
    }

    /** As {@link #led}, with a round trip of 180 ms and a sync of 1 ms. */
    static CoreCluster<Message, Schedule> wan(int voters) {
        return elect(
                new CoreCluster<>(new QuePaxa(), voters).linkDelay(ofMillis(90)).syncDelay(ofMillis(1)));
    }

    private static CoreCluster<Message, Schedule> elect(CoreCluster<Message, Schedule> cluster) {
        cluster.start().propose(1, "first").settle();
        cluster.members().forEach(cluster::sync);
        return cluster.resetCounts();
    }

    static Predicate<Envelope<Message>> of(Class<? extends Message> type) {
        return envelope -> envelope.is(type);
    }

    static Predicate<Envelope<Message>> from(long member) {
        return envelope -> envelope.from() == member;
    }

    static Predicate<Envelope<Message>> to(long member) {
        return envelope -> envelope.to() == member;
    }

    static Tuning tuning(long hedgingDelayNanos, boolean agreeOnIds) {
        return new Tuning(hedgingDelayNanos, Tuning.DEFAULT.electionTimeoutNanos(), agreeOnIds);
    }

    static long term(CoreCluster<Message, Schedule> cluster, long member) {
        return cluster.host(member).agreed().term();
    }

    static CoreCluster<Message, Schedule> serve(CoreCluster<Message, Schedule> cluster, long member) {
        return cluster.runUntil(() -> cluster.host(member).isServed(), ofSeconds(10));
    }
}
