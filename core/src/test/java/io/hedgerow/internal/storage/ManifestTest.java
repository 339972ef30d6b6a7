package io.hedgerow.internal.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.MalformedException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ManifestTest {
    @ParameterizedTest
    @ValueSource(strings = {"..", ".", "../identity", "/etc/hosts", "a/b", "a\\b", "", ".hidden", "a\n"})
    void aNameThatCouldLeaveItsFolderIsRefused(String name) {
        assertThatThrownBy(() -> roundTrip(name)).isInstanceOf(MalformedException.class);
    }

    @Test
    void anEnginesNamesAreKept() {
        assertThat(roundTrip("MANIFEST-000005.old_1").files().get(0).name()).isEqualTo("MANIFEST-000005.old_1");
    }

    private static Manifest roundTrip(String name) {
        Encoder out = new Encoder();
        new Manifest(1, 0, List.of(new Manifest.Item(name, 5, "00".repeat(Manifest.HASH_BYTES)))).write(out);
        return Manifest.read(new Decoder(out.toByteArray()));
    }
}
