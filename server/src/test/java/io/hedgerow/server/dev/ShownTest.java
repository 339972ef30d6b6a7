package io.hedgerow.server.dev;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.kv.model.Bytes;
import org.junit.jupiter.api.Test;

class ShownTest {
    @Test
    void aPreviewKeepsAnAccentWithItsLetter() {
        String accented = "e\u0301";
        assertThat(Shown.preview(Bytes.of(accented.repeat(81))))
                .isEqualTo(new Shown(accented.repeat(80), 243, true, false));
        assertThat(Shown.preview(Bytes.of(accented.repeat(80))).cut()).isFalse();
    }

    @Test
    void aCharacterThatThePreviewsBytesEndInIsNotTakenForDamage() {
        Shown shown = Shown.preview(Bytes.of("x" + "€".repeat(5000)));
        assertThat(shown).isEqualTo(new Shown("x" + "€".repeat(79), 15_001, true, false));
    }

    @Test
    void bytesThatAreNoTextAreSpelledOut() {
        byte[] content = {'a', '\n', 0, (byte) 0xff, (byte) 0xc3, (byte) 0xa9, (byte) 0xe2, (byte) 0x82};
        assertThat(Shown.whole(Bytes.copyOf(content))).isEqualTo(new Shown("a\n\\x00\\xffé\\xe2\\x82", 8, false, true));
        assertThat(Shown.whole(Bytes.EMPTY)).isEqualTo(new Shown("", 0, false, false));
    }
}
