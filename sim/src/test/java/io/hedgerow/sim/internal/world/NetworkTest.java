package io.hedgerow.sim.internal.world;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.spi.Transport;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class NetworkTest {
    private static final long MILLISECOND = 1_000_000;

    private final Timeline timeline = new Timeline(1, null);
    private final Network network = new Network(link -> link.delay(ofMillis(10)));
    private final SimulatedComputer a = new SimulatedComputer(timeline, "a").threadDelay(Duration.ZERO);
    private final SimulatedComputer b = new SimulatedComputer(timeline, "b").threadDelay(Duration.ZERO);
    private final SimulatedProcess client = new SimulatedProcess(a, network, 1);
    private final SimulatedProcess server = new SimulatedProcess(b, network, 1);
    private final End sender = new End();
    private final End receiver = new End();

    private final class End implements Transport.Receiver {
        final StringBuilder text = new StringBuilder();
        Transport.Connection connection;
        int pieces;
        long lastArrival;
        boolean closed;

        End opened(Transport.Connection opened) {
            connection = opened;
            return this;
        }

        @Override
        public void received(ByteBuffer bytes) {
            text.append(StandardCharsets.US_ASCII.decode(bytes));
            pieces++;
            lastArrival = timeline.now();
        }

        @Override
        public void closed(String reason) {
            closed = true;
        }
    }

    @BeforeEach
    void connect() throws IOException {
        server.transport().listen("b:1", receiver::opened);
        client.transport().connect("b:1", sender::opened, failure -> {});
        runFor(100);
    }

    private void runFor(long millis) {
        long deadline = timeline.now() + millis * MILLISECOND;
        while (timeline.step(deadline)) {}
    }

    private void send(String text) {
        sender.connection.send(text.getBytes(StandardCharsets.US_ASCII), 0, text.length());
    }

    @Test
    void aSendTakesItsTimeOnTheWirePlusTheDelay() {
        a.bandwidth(1000);
        long start = timeline.now();
        send("x".repeat(50));
        runFor(1000);
        assertThat((receiver.lastArrival - start) / MILLISECOND).isEqualTo(60);
    }

    @Test
    void aStreamKeepsItsOrderThroughJitterAndSplitting() {
        network.link(a, b).jitter(ofMillis(50)).split(0.8);
        for (String word : List.of("alpha ", "beta ", "gamma")) send(word);
        runFor(1000);
        assertThat(receiver.text).hasToString("alpha beta gamma");
        assertThat(receiver.pieces).isGreaterThan(3);
    }

    @Test
    void aManglingLinkLosesRepeatsAndReordersWholeSends() {
        network.link(a, b).mangle(0.5);
        for (int word = 0; word < 100; word++) send(word + " ");
        runFor(1000);
        List<Integer> arrived = Stream.of(receiver.text.toString().split(" "))
                .map(Integer::valueOf)
                .toList();
        assertThat(new HashSet<>(arrived)).hasSizeLessThan(100).hasSizeLessThan(arrived.size());
        assertThat(arrived).isNotEqualTo(arrived.stream().sorted().toList());
    }

    @Test
    void aBlackHoleIsSilentAndTheStreamResumesAfterIt() {
        network.link(a, b).block();
        send("held");
        runFor(1000);
        assertThat(receiver.text).isEmpty();
        network.link(a, b).unblock();
        runFor(100);
        assertThat(receiver.text).hasToString("held");
    }

    @Test
    void aKilledProcessClosesItsConnections() {
        server.kill();
        runFor(100);
        assertThat(sender.closed).isTrue();
    }

    @Test
    void aPowerCutIsNoticedOnlyWhenTheComputerIsBackAndIsSentSomething() {
        server.cutPower();
        send("lost");
        runFor(1000);
        new SimulatedProcess(b, network, 2);
        runFor(1000);
        assertThat(sender.closed).isFalse();
        send("refused");
        runFor(100);
        assertThat(sender.closed).isTrue();
        assertThat(receiver.text).isEmpty();
    }

    @Test
    void aPowerCutEndsAStreamButLeavesNoHoleInIt() {
        network.link(a, b).jitter(ofMillis(50));
        StringBuilder sent = new StringBuilder();
        for (int word = 0; word < 100; word++) {
            send(word + " ");
            sent.append(word + " ");
        }
        client.cutPower();
        runFor(1000);
        assertThat(receiver.text.length()).isLessThan(sent.length());
        assertThat(sent).startsWith(receiver.text);
    }

    @Test
    void aBusyLoopQueuesItsSends() {
        a.processorCost(ofMillis(5), 0);
        long start = timeline.now();
        for (int i = 0; i < 4; i++) client.loop().execute(() -> send("x"));
        runFor(1000);
        assertThat((receiver.lastArrival - start) / MILLISECOND).isEqualTo(4 * 5 + 10);
    }

    @Test
    void aTimerFollowsItsOwnClockAndWaitsOutAFreeze() {
        List<Long> firedAt = new ArrayList<>();
        long start = timeline.now();
        client.loop().schedule(1000 * MILLISECOND, () -> firedAt.add((timeline.now() - start) / MILLISECOND));
        client.loop().schedule(2000 * MILLISECOND, () -> firedAt.add((timeline.now() - start) / MILLISECOND));
        a.clockDrift(-0.01);
        runFor(1500);
        client.setFrozen(true);
        runFor(1500);
        client.setFrozen(false);
        runFor(1);
        assertThat(firedAt).containsExactly(1010L, 3000L);
    }
}
