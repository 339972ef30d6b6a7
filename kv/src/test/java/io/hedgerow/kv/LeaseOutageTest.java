package io.hedgerow.kv;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Protocol;
import io.hedgerow.kv.model.Lease;
import io.hedgerow.sim.SimulatedCluster;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A lease spends its time only while it could be renewed, and no fault gives it back what it has spent. */
class LeaseOutageTest {
    private static final Duration LIFE = Duration.ofSeconds(6);
    private static final Duration OUTAGE = Duration.ofSeconds(30);

    private SimulatedStores stores;
    private SimulatedCluster cluster;

    @ParameterizedTest
    @EnumSource
    void aHolderKeepsItsLeaseThroughALongLossOfTheMajority(Protocol protocol) {
        start(protocol);
        Lease held = grant(LIFE);
        Lease abandoned = grant(LIFE);
        CompletableFuture<Void> ended = stores.on("a").leases().keepAlive(held);
        cluster.runFor(Duration.ofMillis(1900));

        cluster.isolate("a").isolate("b").runFor(OUTAGE).heal().runFor(LIFE.multipliedBy(2));
        assertThat(leases()).contains(held).doesNotContain(abandoned);

        SimulatedStores.MEMBERS.forEach(name -> cluster.member(name).freeze());
        cluster.runFor(OUTAGE);
        SimulatedStores.MEMBERS.forEach(name -> cluster.member(name).thaw());
        cluster.runFor(LIFE.multipliedBy(2));
        assertThat(leases()).contains(held);
        assertThat(ended).isNotDone();
    }

    @ParameterizedTest
    @EnumSource
    void aHolderHasTimeToFindItsWayBackAfterAnOutage(Protocol protocol) {
        start(protocol);
        Lease lease = grant(LIFE);
        List.of("b", "c").forEach(stores::crash);
        cluster.runFor(OUTAGE);
        List.of("b", "c").forEach(stores::start);
        cluster.runUntil(() -> stores.await(stores.on("a").put("k", "v").handle((done, failure) -> failure == null)));

        cluster.runFor(LIFE.dividedBy(2));
        assertThat(stores.await(stores.on("c").leases().renew(lease.id()))).isEqualTo(lease);
    }

    @Test
    void repeatedOutagesDoNotKeepAnAbandonedLeaseAlive() {
        start(Protocol.QUEPAXA);
        grant(LIFE);
        for (int outage = 0; outage < 5; outage++) {
            cluster.isolate("a").isolate("b").runFor(LIFE).heal().runFor(LIFE.dividedBy(2));
        }
        assertThat(leases()).isEmpty();
    }

    @Test
    void aHolderThatIsCutOffAloneLosesItsLeaseOnTime() {
        start(Protocol.QUEPAXA);
        Lease lease = grant(LIFE);
        cluster.runFor(Duration.ofMillis(100)).isolate("a");
        stores.on("a").leases().keepAlive(lease);
        cluster.runFor(LIFE.plusMillis(500));
        assertThat(stores.on("b").localView().leases()).isEmpty();
    }

    @Test
    void restartsDoNotBeginALongLeaseAfresh() {
        start(Protocol.QUEPAXA);
        Lease lease = grant(Duration.ofMinutes(10));
        for (int restart = 0; restart < 3; restart++) {
            cluster.runFor(Duration.ofMinutes(3));
            SimulatedStores.MEMBERS.forEach(stores::crash);
            SimulatedStores.MEMBERS.forEach(stores::start);
        }
        cluster.runFor(Duration.ofSeconds(55));
        assertThat(stores.await(stores.on("b").leases().status(lease.id()))
                        .orElseThrow()
                        .remaining())
                .isBetween(Duration.ofSeconds(5), Duration.ofMinutes(3));
        cluster.runFor(Duration.ofMinutes(3));
        assertThat(leases()).isEmpty();
    }

    private void start(Protocol protocol) {
        stores = new SimulatedStores(1, protocol);
        cluster = stores.cluster;
    }

    private Lease grant(Duration life) {
        return stores.await(stores.on("a").leases().grant(life));
    }

    private List<Lease> leases() {
        return stores.on("a").localView().leases();
    }
}
