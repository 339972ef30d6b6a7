package io.hedgerow.lab.growth;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Protocol;
import org.junit.jupiter.api.Test;

/** Small samples of {@code hedgerow sim capacity} and {@code hedgerow sim zone-loss}. All times are simulated. */
class GrowthTest {
    @Test
    void capacityStaysNearWhatTheProcessorsAllowAsMembersAreAdded() {
        Capacity three = capacityOf(3);
        Capacity nine = capacityOf(9);

        assertThat(three.errors() + nine.errors()).isZero();
        // Each command's bytes are sent twice and received twice, which takes 200 µs of the members' loops in all.
        long ceilingPerMember = 5_000;
        assertThat(three.commandsPerS()).isBetween(2 * ceilingPerMember, 3 * ceilingPerMember);
        assertThat(nine.commandsPerS()).isBetween(8 * ceilingPerMember, 10 * ceilingPerMember);
    }

    @Test
    void everyGroupIsRepairedAfterTheLossOfAZoneWithNoCallFailed() {
        ZoneLoss loss = ZoneLoss.measure(Protocol.QUEPAXA, 12, 60, 1, progress -> {});

        assertThat(loss.membersLost()).isEqualTo(4);
        assertThat(loss.groupsWithMajority()).isEqualTo(60);
        assertThat(loss.repaired()).isEqualTo(60);
        assertThat(loss.repairSeconds()).isGreaterThan((double) ZoneLoss.REPAIR_AFTER.toSeconds());
        assertThat(loss.calls()).isGreaterThan(1_000);
        assertThat(loss.failedCalls()).isZero();
        assertThat(loss.miscounted()).isZero();
    }

    private static Capacity capacityOf(int members) {
        return Capacity.measure(Protocol.QUEPAXA, members, Capacity.OUTSTANDING_PER_GROUP, ofMillis(600), 1);
    }
}
