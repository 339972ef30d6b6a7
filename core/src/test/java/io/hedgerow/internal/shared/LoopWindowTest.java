package io.hedgerow.internal.shared;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.internal.env.ManualLoop;
import io.hedgerow.spi.MetricsSink;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LoopWindowTest {
    private final ManualLoop loop = new ManualLoop();
    private final Turn turn = new Turn(loop);
    private final LoopWindow window = new LoopWindow(2, loop, turn, new Meters(MetricsSink.NONE));
    private final Map<String, LoopWindow.Place> sent = new LinkedHashMap<>();

    @Test
    void groupsGoInTheOrderInWhichTheyCame() {
        for (String name : List.of("a", "b", "c", "d")) want(name, 0);
        assertThat(sent.keySet()).containsExactly("a", "b");
        assertThat(window.isCrowded()).isTrue();

        land("b");
        want("e", 0);
        land("a");
        assertThat(sent.keySet()).containsExactly("a", "b", "c", "d");
    }

    @Test
    void aBatchThatNeverLandsGivesUpItsPlace() {
        for (String name : List.of("a", "b", "c")) want(name, 0);
        loop.pass(ofMillis(190));
        assertThat(sent).doesNotContainKey("c");
        loop.pass(ofMillis(20));
        assertThat(sent).containsKey("c");
    }

    @Test
    void aGroupThatStopsWhileInLineHoldsUpNobody() {
        want("a", 0);
        want("b", 0);
        assertThat(window.newEntrance(() -> {}).mayPass(0)).isFalse();
        want("c", 0);
        land("a");
        assertThat(sent).containsKey("c");
    }

    @Test
    void distantGroupsHardlyCount() {
        for (int group = 0; group < 300; group++)
            want("g" + group, ofMillis(100).toNanos());
        assertThat(sent).hasSize(300);
        assertThat(window.isCrowded()).isFalse();
    }

    private void want(String name, long travelNanos) {
        LoopWindow.Entrance[] entrance = new LoopWindow.Entrance[1];
        Runnable step = () -> {
            if (entrance[0].mayPass(travelNanos)) sent.put(name, entrance[0].take(travelNanos, loop.nanoTime()));
        };
        entrance[0] = window.newEntrance(() -> turn.add(step));
        turn.add(step);
        loop.runAll();
    }

    private void land(String name) {
        turn.add(sent.get(name)::release);
        loop.runAll();
    }
}
