package io.hedgerow.sim.service;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.api.Group;
import io.hedgerow.api.Result;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Each of these would hang the one thread of a simulation. */
@Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class BlockingTest {
    private static final byte[] COMMAND = Puppet.bytes("note x");

    private final Stage stage = new Stage().start();

    @Test
    void inACallbackItFailsTheRunThoughTheFutureSwallowsTheError() {
        Group group = stage.group("a");
        group.submit(COMMAND)
                .thenRun(() -> group.submit(COMMAND).thenApply(Result::position).join());
        assertThatThrownBy(() -> stage.cluster.runFor(ofSeconds(1))).hasMessageContaining("must not block");
    }

    @Test
    void soDoesLettingTimePassThere() {
        Group group = stage.remote("a");
        group.submit(COMMAND).thenRun(() -> stage.await(group.submit(COMMAND)));
        assertThatThrownBy(() -> stage.cluster.runFor(ofSeconds(1))).hasMessageContaining("must not block");
    }

    @Test
    void inTheScriptItNamesTheWayToWait() {
        assertThatThrownBy(stage.remote("a").submit(COMMAND)::join).hasMessageContaining("cluster.await");
        assertThatThrownBy(stage.group("a").status()::get).hasMessageContaining("cluster.await");
    }

    @Test
    void inAStateMachineItHaltsTheReplicaAndNamesTheMistake() {
        Group group = stage.group("a");
        stage.puppet("a").onPull = () -> group.query(COMMAND).join();
        stage.order("b", "pull");
        assertThat(stage.haltedBecause("a")).contains("must not wait for one of Hedgerow's futures");
    }
}
