package io.hedgerow.internal.link;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.internal.identity.Phase;
import io.hedgerow.internal.identity.Roster;
import io.hedgerow.internal.identity.Seed;
import io.hedgerow.internal.link.Hello.Offer;
import io.hedgerow.internal.link.Hello.Standing;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import io.hedgerow.internal.wire.MalformedException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Members are upgraded one at a time, so a greeting must be understood by its neighbours in version. */
class HelloTest {
    private static final Standing STANDING = new Standing(5, 6, true, List.of("no"), "east", true);

    @Test
    void aLaterReleaseThatStillSpeaksThisLevelIsUnderstoodWhateverItAppends() {
        Offer later = new Offer(1, 3);
        assertThat(Hello.read(greeting(later), new Offer(1, 2))).isEqualTo(hello(later, STANDING));
    }

    @Test
    void theSecondLevelsFieldsAreReadOnlyIfBothEndsSpeakIt() {
        Offer old = new Offer(1, 1);
        Offer upgraded = new Offer(1, 2);
        assertThat(Hello.read(greeting(old), upgraded)).isEqualTo(hello(old, Standing.UNKNOWN));
        assertThat(Hello.read(greeting(upgraded), old)).isEqualTo(hello(upgraded, Standing.UNKNOWN));
    }

    @Test
    void oneThatSharesNoLevelIsRefusedWithBothRangesAndTheCure() {
        assertThatThrownBy(() -> Hello.read(greeting(new Offer(3, 4)), new Offer(1, 2)))
                .isInstanceOf(MalformedException.class)
                .hasMessageContainingAll("levels 3 to 4", "1 to 2", "upgrade this member");
        assertThatThrownBy(() -> Hello.read(greeting(new Offer(1, 1)), new Offer(2, 2)))
                .hasMessageContainingAll("levels 1 to 1", "2 to 2", "upgrade it");
    }

    private static Hello hello(Offer offer, Standing standing) {
        return new Hello(
                offer, "a", 7, "a:1", "", Phase.EMPTY, Roster.NONE, List.of("a"), Seed.NONE, false, false, standing);
    }

    private static Decoder greeting(Offer offer) {
        Encoder out = new Encoder();
        hello(offer, STANDING).write(out);
        return new Decoder(out.string("a field of the future").toByteArray());
    }
}
