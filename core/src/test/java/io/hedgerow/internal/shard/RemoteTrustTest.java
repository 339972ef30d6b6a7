package io.hedgerow.internal.shard;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.internal.shared.Trust;
import io.hedgerow.internal.wire.Levels;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RemoteTrustTest {
    private static final long SELF = 1;

    private final List<Long> reports = new ArrayList<>();
    private final RemoteTrust trust = new RemoteTrust(SELF, outlook(Trust.NO_DOUBT), reports::add);

    @Test
    void aShardThatFindsALaterRunIsInDoubtBeforeTheNodeHasAnswered() {
        trust.superseded(70);
        trust.superseded(70);
        assertThat(reports).containsExactly(70L);
        assertThat(trust.doubt()).isNotEqualTo(Trust.NO_DOUBT);
        assertThat(trust.isVouchedForBy(SELF)).isFalse();

        trust.update(outlook(99));
        trust.reported();
        assertThat(trust.doubt()).isEqualTo(99);
    }

    private static Outlook outlook(long doubt) {
        return new Outlook(List.of(), Map.of(), Levels.NEWEST, false, doubt, "", true, false);
    }
}
