package io.hedgerow.sim.scenario;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Protocol;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** QuePaxa over long links, when its leader is attacked. */
class DistantLeaderTest {
    private static final List<String> MEMBERS = List.of("a", "b", "c", "d", "e");
    private static final Duration ONE_WAY = ofMillis(90);

    private final Script script = new Script(
            Protocol.QUEPAXA,
            builder -> builder.members(5).segmentBytes(1 << 20).eachLink(link -> link.delay(ONE_WAY)));

    /** It leaves no gap to notice, and each latency is only a little above the last. */
    @Test
    void aLeaderWhoseOutputSlowsByDegreesIsReplaced() {
        String leader = settleUnderLoad();
        long before = takeovers();
        for (int extra = 25; extra <= 500; extra += 25) {
            for (String other : MEMBERS) script.cluster.link(leader, other).delay(ONE_WAY.plusMillis(extra));
            script.runFor(ofMillis(50));
        }
        script.runFor(ofSeconds(3));
        assertThat(takeovers()).isGreaterThan(before);
        assertThat(script.status(leader).leader()).isNotEqualTo(leader);
    }

    @Test
    void aSlowFollowerCostsTheLeaderNothing() {
        String leader = settleUnderLoad();
        long before = takeovers();
        String follower = leader.equals("a") ? "b" : "a";
        for (String other : MEMBERS) script.cluster.link(follower, other).delay(ONE_WAY.plusMillis(500));
        script.runFor(ofSeconds(5));
        assertThat(takeovers()).isEqualTo(before);
    }

    private String settleUnderLoad() {
        script.load(ofMillis(20), MEMBERS.toArray(String[]::new));
        script.runFor(ofSeconds(25));
        return script.status("a").leader();
    }

    private long takeovers() {
        return script.cluster.events().getOrDefault("quepaxa.takeover", 0L);
    }
}
