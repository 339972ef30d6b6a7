package io.hedgerow.internal.identity;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.internal.platform.LocalDisk;
import io.hedgerow.internal.wire.Encoder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IdentityTest {
    @Test
    void aFileThatCannotBeParsedGivesWayToItsCopy(@TempDir Path dir) throws IOException {
        try (LocalDisk disk = LocalDisk.open(dir)) {
            Identity identity = Identity.fresh("a", new Random(1));
            identity.save(disk);
            SmallFile.write(
                    disk, "identity", new Encoder().i32(0x48475249).i32(1).varint(Integer.MAX_VALUE));
            assertThat(Identity.load(disk, 1)).isEqualTo(identity);
        }
    }
}
