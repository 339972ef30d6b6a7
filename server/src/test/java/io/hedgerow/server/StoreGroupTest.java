package io.hedgerow.server;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.Hedgerow;
import io.hedgerow.api.Client;
import io.hedgerow.api.Node;
import io.hedgerow.kv.KeyValueStore;
import io.hedgerow.kv.Replica;
import io.hedgerow.rocksdb.RocksEngine;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Without its group, a server would come back with no keys and with auth off. */
class StoreGroupTest {
    private static final String REFUSAL =
            "group 'etcd' cannot be deleted, because it holds the server's keys, users and roles";

    @TempDir
    Path dir;

    @Test
    void neitherTheAdminPortNorTheNodeDeletesIt() throws Exception {
        LoneNode member = new LoneNode(dir);
        try (RunningNode running = member.start(Replica.onDisk(RocksEngine::open));
                Client admin = Hedgerow.client(member.adminAddress).start()) {
            KeyValueStore store = running.backend().get(60, SECONDS).store();
            store.put("kept", "v").get(60, SECONDS);

            assertThatThrownBy(() -> admin.deleteGroup("etcd").get(60, SECONDS)).hasMessageContaining(REFUSAL);
            assertThatThrownBy(() -> running.node().deleteGroup("etcd").get(60, SECONDS))
                    .hasMessageContaining(REFUSAL);

            assertThat(store.get("kept").get(60, SECONDS)).isPresent();
        }
    }

    @Test
    void ifAnotherProgramHasDeletedItTheServerMakesNoEmptyOne() throws Exception {
        LoneNode member = new LoneNode(dir);
        try (RunningNode first = member.start(Replica.onDisk(RocksEngine::open))) {
            LoneNode.enableAuth(first.backend().get(60, SECONDS).store());
        }
        try (Node bare = member.startBare()) {
            bare.deleteGroup("etcd").get(60, SECONDS);
        }

        try (RunningNode second = member.start(Replica.onDisk(RocksEngine::open))) {
            assertThatThrownBy(() -> second.api().get(60, SECONDS))
                    .hasMessageContainingAll("group 'etcd'", "has been deleted", "restore a backup");
            assertThat(second.node().groups()).isEmpty();
        }
    }
}
