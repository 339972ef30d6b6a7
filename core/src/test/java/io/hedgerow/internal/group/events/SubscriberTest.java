package io.hedgerow.internal.group.events;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.api.Group;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.RejectedException.Reason;
import io.hedgerow.api.Subscription;
import io.hedgerow.internal.group.base.Bench;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SubscriberTest {
    private final Bench bench = new Bench();

    @ParameterizedTest
    @EnumSource(names = {"TIMED_OUT", "OVERLOADED", "STOPPED"})
    void aPositionFromAnotherHistoryIsRefusedEvenIfTheFirstCheckFails(Reason reason) {
        Queue<CompletableFuture<Long>> barriers = new ArrayDeque<>(List.of(
                CompletableFuture.failedFuture(new RejectedException(reason, "not now")),
                CompletableFuture.completedFuture(3L)));
        Group group = Bench.stub(Group.class, Map.of("barrier", any -> barriers.remove(), "name", any -> "g"));
        Subscription subscription = new Subscriber(
                        group, cursor -> new CompletableFuture<>(), event -> {}, bench.clock, Runnable::run)
                .start(10);

        bench.clock.pass(ofSeconds(1));
        assertThat(subscription.ended())
                .failsWithin(ofSeconds(0))
                .withThrowableThat()
                .withMessageContaining("only reached position 3");
    }
}
