package io.hedgerow.lab.limits;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("thorough")
class CatchUpTest {
    @Test
    void membersInChildJvmsAreKilledRestartedComparedAndCleanedUp(@TempDir Path temp) throws IOException {
        CatchUp figures = CatchUp.measure(new Rig(temp, 256, progress -> {}), 1 << 20);
        assertThat(figures.stateMib()).isGreaterThanOrEqualTo(1);
        assertThat(figures.heapAfterwardsMib()).isBetween(1.0, 256.0);
        assertThat(figures.writeErrors()).isZero();
        assertThat(ProcessHandle.current().children()).isEmpty();
        assertThat(temp).isEmptyDirectory();
    }
}
