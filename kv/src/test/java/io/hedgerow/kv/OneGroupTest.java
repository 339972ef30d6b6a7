package io.hedgerow.kv;

import static io.hedgerow.kv.SimulatedStores.GROUP;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.GroupStatus;
import io.hedgerow.kv.internal.Command;
import io.hedgerow.kv.model.KeyRange;
import io.hedgerow.kv.model.Put;
import io.hedgerow.kv.model.StoreException.Reason;
import io.hedgerow.sim.SimulatedMember;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A {@link Replica} shows the keys of one group, and only where that group runs its machine. */
class OneGroupTest {
    private static final GroupOptions STORE = GroupOptions.of("kv");

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSecondGroupOfTheKindHaltsAndLeavesTheStoreAlone(boolean onDisk) {
        SimulatedStores stores = new SimulatedStores(1, STORE, onDisk);
        SimulatedMember member = stores.cluster.member("a");
        long revision = stores.await(stores.on("a").put("kept", "v")).revision();

        stores.await(member.node().createGroup("other", STORE));
        for (int write = 0; write < 5; write++)
            member.group("other")
                    .submit(Command.run(Put.of("stray", "v"), Long.MAX_VALUE).bytes());
        stores.cluster.runFor(Duration.ofSeconds(1));

        assertThat(stores.on("a").localSummary().revision()).isEqualTo(revision);
        assertHalted(stores, "other");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLaterGroupOfTheSameNameHaltsUntilItHasANewReplica(boolean onDisk) {
        SimulatedStores stores = new SimulatedStores(1, STORE, onDisk);
        SimulatedMember member = stores.cluster.member("a");
        stores.await(stores.on("a").put("deleted", "v"));

        stores.await(member.node().deleteGroup(GROUP));
        stores.await(member.node().createGroup(GROUP, STORE));
        stores.cluster.runFor(Duration.ofSeconds(1));
        assertHalted(stores, GROUP);

        SimulatedStores.MEMBERS.forEach(stores::crash);
        SimulatedStores.MEMBERS.forEach(stores::start);
        stores.cluster.runFor(Duration.ofSeconds(3));
        assertThat(stores.await(stores.on("a").get("deleted"))).isEmpty();
    }

    @Test
    void aReplicaOpensForOneGroupOnly() {
        SimulatedStores stores = new SimulatedStores(1, STORE, false);
        SimulatedMember member = stores.cluster.member("a");
        stores.await(member.node().createGroup("other", STORE));
        try (Replica replica = new Replica()) {
            replica.open(member.group(GROUP));

            assertThatThrownBy(() -> replica.open(member.group("other")))
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContainingAll(GROUP, "'other'", "stateMachinePerGroup");
        }
    }

    @Test
    void onAMemberWithoutACopyWatchesEndAndNoAccountsAreMadeUp() {
        SimulatedStores stores = new SimulatedStores(1, STORE, false);
        KeyValueStore onHost = stores.onNewHost();

        assertThat(failureOf(stores, onHost.accounts())).hasMessageContaining("on this member");
        assertThat(failureOf(stores, onHost.watch(KeyRange.prefix("k"), 2).next()))
                .hasFieldOrPropertyWithValue("reason", Reason.HALTED);
    }

    private static void assertHalted(SimulatedStores stores, String group) {
        GroupStatus status =
                stores.await(stores.cluster.member("a").group(group).status());
        assertThat(status.state()).isEqualTo(GroupStatus.State.HALTED);
        assertThat(status.detail()).contains("a new Replica");
    }

    private static Throwable failureOf(SimulatedStores stores, CompletableFuture<?> call) {
        return Access.causeOf(stores.await(call.handle((value, failure) -> failure)));
    }
}
