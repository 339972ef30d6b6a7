package io.hedgerow.sim.parts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.hedgerow.spi.DiskFullException;
import io.hedgerow.spi.LogStore;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class MemoryLogStoreTest extends LogStoreContract {
    private final MemoryLogStore store = new MemoryLogStore();

    @Override
    protected LogStore open() {
        return store;
    }

    @Test
    void aFullStoreAddsNothing() throws IOException {
        MemoryLogStore small = new MemoryLogStore(100);
        assertThatExceptionOfType(DiskFullException.class).isThrownBy(() -> small.append(1, 1, new byte[100]));
        small.append(1, 1, new byte[] {5});
        assertThat(small.read(1)).containsExactly(5);
    }
}
