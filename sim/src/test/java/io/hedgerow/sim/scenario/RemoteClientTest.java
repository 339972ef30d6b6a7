package io.hedgerow.sim.scenario;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.Result;
import io.hedgerow.sim.SimulatedClient;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.internal.check.CheckedCluster;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** The shipped client, over the simulated network. It begins with member a. */
class RemoteClientTest {
    private final CheckedCluster checked = new CheckedCluster(Script.builder());
    private final SimulatedCluster cluster = checked.cluster().serveClients().startAll();
    private SimulatedClient client;
    private Group group;

    private void connect(Protocol protocol, Duration callTimeout) {
        cluster.createGroup(Script.GROUP, Script.ledger(protocol));
        client = cluster.newClient("u", cluster.members(), callTimeout);
        group = cluster.await(checked.open(client, Script.GROUP));
        cluster.await(submit());
        assertThat(cluster.await(client.client().member())).isEqualTo("a");
    }

    private CompletableFuture<Result> submit() {
        return checked.submit(client, group, 16);
    }

    @OnEveryProtocol
    void aCommandWhoseReplyIsLostIsAnsweredByAnotherMemberAndAppliedOnce(Protocol protocol) {
        connect(protocol, ofSeconds(30));
        cluster.link("a", "u").block();
        CompletableFuture<Result> call = submit();
        cluster.runFor(ofSeconds(1));
        long applied = checked.history(Script.GROUP).lastPosition();
        assertThat(call).isNotDone();

        assertThat(cluster.await(call).position()).isEqualTo(applied);
        assertThat(checked.history(Script.GROUP).lastPosition()).isEqualTo(applied);
    }

    @Test
    void whereverAnErrorStrikesAClientItsCallsEndAndNoneThatAppliedIsRejected() {
        cluster.createGroup(Script.GROUP, Script.ledger(Protocol.QUEPAXA));
        for (int step = 1; step <= 40; step++) {
            client = cluster.newClient("u" + step, cluster.members(), ofSeconds(30));
            group = cluster.await(checked.open(client, Script.GROUP));
            client.throwError(step);
            List<CompletableFuture<Result>> calls = List.of(submit(), submit(), submit(), submit());
            cluster.runFor(ofSeconds(1));
            assertThat(calls).as("with an error at step " + step).allMatch(CompletableFuture::isDone);
        }
        assertThat(checked.counts()).containsKeys("command.acknowledged", "command.unknown");
    }

    @Test
    void aClientLeavesACutOffMemberThoughEachCallGivesUpSoonerThanThat() {
        connect(Protocol.QUEPAXA, ofMillis(500));
        cluster.isolate("a");
        for (int i = 0; i < 10; i++) cluster.runUntil(submit()::isDone);

        assertThat(cluster.await(client.client().member())).isNotEqualTo("a");
        assertThat(cluster.await(submit()).position()).isPositive();
    }

    @Test
    void aCutOffMembersLateRefusalsDoNotKeepAClientWithIt() {
        SimulatedCluster impatient = Script.builder()
                .callTimeout(ofMillis(950))
                .stateMachine("tally", Tally::new)
                .build()
                .serveClients()
                .startAll();
        impatient.createGroup("t", GroupOptions.of("tally"));
        SimulatedClient user = impatient.newClient("u", impatient.members(), ofMillis(700));
        Group tally = impatient.await(user.client().group("t"));
        impatient.await(tally.submit(Tally.ONE));
        impatient.isolate("a");
        for (int i = 0; i < 10; i++) {
            tally.query(new byte[0]);
            impatient.runFor(ofMillis(1_050));
        }

        assertThat(impatient.await(user.client().member())).isNotEqualTo("a");
    }
}
