package io.hedgerow.lab.limits;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("thorough")
class LongLogTest {
    @Test
    void bothLogsAreReplayedAndCopiedWithNoSnapshot(@TempDir Path temp) throws IOException {
        LongLog figures = LongLog.measure(new Rig(temp, 128, step -> {}), 1 << 20);

        assertThat(figures.logs()).hasSize(2);
        assertThat(figures.logs().get(1).logMib()).isGreaterThanOrEqualTo(10);
        assertThat(temp).isEmptyDirectory();
    }
}
