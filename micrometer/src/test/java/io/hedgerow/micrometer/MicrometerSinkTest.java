package io.hedgerow.micrometer;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class MicrometerSinkTest {
    private final SimpleMeterRegistry registry = new SimpleMeterRegistry();
    private final MicrometerSink sink = new MicrometerSink(registry, "node", "a");

    @Test
    void countsAndTimesUnderBothKindsOfTag() {
        sink.counter("events", "event", "sync").accept(3);
        sink.timer("step", "step", "apply").accept(2_000_000);

        assertThat(registry.get("events")
                        .tags("node", "a", "event", "sync")
                        .counter()
                        .count())
                .isEqualTo(3);
        assertThat(registry.get("step")
                        .tags("node", "a", "step", "apply")
                        .timer()
                        .totalTime(TimeUnit.MILLISECONDS))
                .isEqualTo(2);
    }

    @Test
    void aReopenedNodesGaugeReplacesTheOldOne() {
        sink.gauge("lag", () -> 1, "peer", "b");
        sink.gauge("lag", () -> 5, "peer", "c");
        sink.gauge("lag", () -> 2, "peer", "b");

        assertThat(registry.get("lag").tag("peer", "b").gauge().value()).isEqualTo(2);
        assertThat(registry.get("lag").tag("peer", "c").gauge().value()).isEqualTo(5);
    }

    @Test
    void onlyTheMeterWithExactlyThoseTagsIsRemoved() {
        sink.counter("sent", "peer", "b");
        sink.counter("sent", "peer", "c");
        sink.counter("sent", "peer", "b", "kind", "ping");
        sink.remove("sent", "peer", "b");

        assertThat(registry.find("sent").meters())
                .extracting(meter ->
                        meter.getId().getTag("peer") + meter.getId().getTags().size())
                .containsExactlyInAnyOrder("c2", "b3");
    }
}
