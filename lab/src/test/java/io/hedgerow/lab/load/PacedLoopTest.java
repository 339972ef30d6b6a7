package io.hedgerow.lab.load;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class PacedLoopTest {
    @Test
    @Timeout(60)
    void itSendsWithoutAnswersAndCountsTheirWaitAndTheFailures() throws InterruptedException {
        List<Sink.Completion> unanswered = new ArrayList<>();
        CountDownLatch answered = new CountDownLatch(1);
        Sink pausing = (command, completion) -> {
            unanswered.add(completion);
            if (unanswered.size() > 51) completion.ended(true);
            if (unanswered.size() != 51) return;
            for (int index = 0; index < 51; index++) unanswered.get(index).ended(index % 20 != 1);
            answered.countDown();
        };
        try (PacedLoop loop = PacedLoop.start(pausing, number -> new byte[0], 1_000)) {
            answered.await();
            PacedLoop.Outcome outcome = loop.finish();
            assertThat(outcome.failed()).isEqualTo(3);
            assertThat(outcome.latencies().getTotalCount()).isEqualTo(unanswered.size() - 3);
            assertThat(outcome.latencies().getMaxValue()).isGreaterThanOrEqualTo(TimeUnit.MILLISECONDS.toNanos(50));
        }
    }
}
