package io.hedgerow.sim.scenario;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Protocol;
import io.hedgerow.sim.hardware.Link;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Links that carry no commands are pinged less often. Each cut comes at another point between two pings. */
class QuietLinksTest {
    private final Script script = new Script(Protocol.QUEPAXA);

    @Test
    void anIdleLinkIsUsedAtTwoMomentsOfASecondAtMost() {
        script.runFor(ofSeconds(10));
        Link link = script.cluster.link("a", "b");
        int moments = 0;
        for (int look = 0; look < 200; look++) {
            long before = link.bytesSent();
            script.runFor(ofMillis(50));
            if (link.bytesSent() > before) moments++;
        }
        // A ping and an answer each second, on each of the two connections that members open when both dial.
        assertThat(moments).isBetween(10, 40);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 210, 420, 630, 840})
    void aSilentCutIsNoticedAtRestInAboutTwoSeconds(int phaseMillis) {
        cutAfterARest(phaseMillis);
        assertLostWithin(ofMillis(2_200));

        script.cluster.heal().runFor(ofSeconds(1));
        assertThat(reaches("a", "c") && reaches("c", "a")).isTrue();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 210, 420, 630, 840})
    void andInAboutOneFromTheFirstCommand(int phaseMillis) {
        cutAfterARest(phaseMillis);
        script.submit("a");
        assertLostWithin(ofMillis(1_200));
    }

    private void cutAfterARest(int phaseMillis) {
        script.lead("a");
        script.runFor(ofSeconds(10).plusMillis(phaseMillis));
        assertThat(reaches("a", "c")).isTrue();
        script.cluster.link("a", "c").block();
        script.cluster.link("c", "a").block();
    }

    private void assertLostWithin(Duration time) {
        assertThat(script.cluster.tryRunUntil(() -> !reaches("a", "c"), time)).isTrue();
    }

    private boolean reaches(String member, String other) {
        return script.member(member).meters().values().entrySet().stream()
                .filter(gauge -> gauge.getKey().startsWith("hedgerow.peer.reachable"))
                .filter(gauge -> gauge.getKey().matches(".*\\b" + other + "\\b.*"))
                .anyMatch(gauge -> gauge.getValue() == 1);
    }
}
