package io.hedgerow.sim.parts;

import io.hedgerow.internal.platform.LocalDisk;
import io.hedgerow.internal.wal.SegmentedLog;
import io.hedgerow.spi.LogStore;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

class SegmentedLogContractTest extends LogStoreContract {
    private LocalDisk disk;

    @BeforeEach
    void openDisk(@TempDir Path directory) throws IOException {
        disk = LocalDisk.open(directory);
    }

    @AfterEach
    void closeDisk() throws IOException {
        disk.close();
    }

    @Override
    protected LogStore open() {
        return new SegmentedLog(disk, SegmentedLog.DEFAULT_SEGMENT_BYTES, Runnable::run, 42);
    }
}
