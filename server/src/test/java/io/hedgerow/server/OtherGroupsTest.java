package io.hedgerow.server;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Group;
import io.hedgerow.kv.KeyValueStore;
import io.hedgerow.kv.Replica;
import io.hedgerow.rocksdb.RocksEngine;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An operator can create groups beside the one that holds etcd's keys. */
class OtherGroupsTest {
    private static final int MORE_WRITES_THAN_THE_STORE_HAS = 10;

    @Test
    void aSecondStoreLeavesTheServedOneAlone(@TempDir Path dir) throws Exception {
        try (RunningNode member = new LoneNode(dir).start(Replica.onDisk(RocksEngine::open));
                Replica writer = new Replica()) {
            KeyValueStore served = member.backend().get(60, SECONDS).store();
            long revision = served.put("kept", "v").get(60, SECONDS).revision();
            Group other = member.node().createGroup("other", "kv").get(60, SECONDS);

            KeyValueStore second = writer.open(other);
            for (int write = 0; write < MORE_WRITES_THAN_THE_STORE_HAS; write++)
                second.put("stray", "v").get(60, SECONDS);

            assertThat(served.get("kept").get(60, SECONDS)).isPresent();
            assertThat(served.get("stray").get(60, SECONDS)).isEmpty();
            assertThat(served.localSummary().revision()).isEqualTo(revision);
        }
    }
}
