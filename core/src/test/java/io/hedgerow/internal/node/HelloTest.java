package io.hedgerow.internal.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.MalformedException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Members are upgraded one at a time, so a greeting must be understood by its neighbours in version. */
class HelloTest {
    private static final Hello HELLO =
            new Hello("a", 7, "a:1", "", Phase.EMPTY, Roster.NONE, List.of("a"), 0, false, false);

    @Test
    void aLaterVersionThatStillSpeaksThisOneIsUnderstoodWhateverItAppends() {
        assertThat(Hello.read(greeting(1, 2))).isEqualTo(HELLO);
    }

    @Test
    void oneThatNoLongerDoesIsRefusedWithBothRanges() {
        assertThatThrownBy(() -> Hello.read(greeting(2, 3)))
                .isInstanceOf(MalformedException.class)
                .hasMessageContaining("versions 2 to 3")
                .hasMessageContaining("1 to 1");
    }

    private static Decoder greeting(int oldest, int newest) {
        Encoder out = new Encoder();
        HELLO.write(out);
        byte[] bytes = out.string("a field of the future").toByteArray();
        bytes[Integer.BYTES] = (byte) oldest;
        bytes[Integer.BYTES + 1] = (byte) newest;
        return new Decoder(bytes);
    }
}
