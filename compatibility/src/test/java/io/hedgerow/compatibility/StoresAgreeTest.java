package io.hedgerow.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.kv.Replica;
import io.hedgerow.rocksdb.RocksEngine;
import io.hedgerow.testing.FreePorts;
import io.hedgerow.testing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Members with different stores serve side by side, so the stores must agree on all that {@link StoreScript} notes. */
class StoresAgreeTest {
    @TempDir
    Path dir;

    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    void onTheHeapAndOnRocksDb(long seed) throws IOException {
        List<String> onHeap = StoreScript.run(dir.resolve("heap"), seed, FreePorts.next(), Replica::new);
        assertThat(onHeap).contains("NO_SPACE", "COMPACTED", "FUTURE_REVISION", "LEASE_NOT_FOUND", "KEY_NOT_FOUND");
        assertSame(onRocksDb(seed), onHeap);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5, 6})
    @Tag("thorough")
    void onRocksDbAndInThePreviousRelease(long seed, @TempDir Path scratch) throws Exception {
        String[] arguments = {"previous", Long.toString(seed), Integer.toString(FreePorts.next()), "transcript"};
        try (Program previous = Release.previous(scratch).run(dir, StoreScript.class, arguments)) {
            previous.awaitSuccess();
        }
        assertSame(onRocksDb(seed), Files.readAllLines(dir.resolve("transcript")));
    }

    private List<String> onRocksDb(long seed) throws IOException {
        return StoreScript.run(dir.resolve("disk"), seed, FreePorts.next(), () -> Replica.onDisk(RocksEngine::open));
    }

    /** Only the first difference says anything. */
    private static void assertSame(List<String> actual, List<String> expected) {
        for (int line = 0; line < Math.min(actual.size(), expected.size()); line++)
            assertThat(actual.get(line)).as("line %d", line + 1).isEqualTo(expected.get(line));
        assertThat(actual).hasSameSizeAs(expected);
    }
}
