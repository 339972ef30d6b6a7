package io.hedgerow.internal.consensus;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The pauses that let a slow link drain. */
class PausesTest {
    private long now;

    /** Repeats that came as often as a short timeout allowed kept a slow link too full for a request to catch up. */
    @ParameterizedTest
    @ValueSource(longs = {20, 63, 250, 1000})
    void largeRepeatsSlowDownToOneInSecondsWhateverTheTimeout(long timeoutMillis) {
        Host<Object> host = host(new Tuning(0, TimeUnit.MILLISECONDS.toNanos(timeoutMillis), true));
        StallDetector stall = new StallDetector(host, new Electorate<>(host, Voters.of(List.of(1L, 2L, 3L))));
        stall.isOverdue(0);

        int repeatsAfterTenSeconds = 0;
        while (now < TimeUnit.SECONDS.toNanos(40)) {
            now = stall.deadline();
            assertThat(stall.isOverdue(0)).isTrue();
            assertThat(stall.isResendDue(100)).isTrue();
            if (stall.isResendDue(500_000) && now > TimeUnit.SECONDS.toNanos(10)) repeatsAfterTenSeconds++;
        }

        assertThat(repeatsAfterTenSeconds).isBetween(7, 20);
    }

    @ParameterizedTest
    @ValueSource(longs = {20, 63, 250})
    void aBackOffGrowsToItsReachWhateverTheTimeout(long timeoutMillis) {
        Host<Object> host = host(new Tuning(0, TimeUnit.MILLISECONDS.toNanos(timeoutMillis), true));
        Electorate<Object> electorate = new Electorate<>(host, Voters.of(List.of(1L, 2L, 3L)));
        long reach = TimeUnit.SECONDS.toNanos(2);

        assertThat(electorate.backOffNanos(0, reach)).isLessThan(TimeUnit.MILLISECONDS.toNanos(20));
        assertThat(electorate.backOffNanos(30, reach)).isBetween(reach / 2, reach);
    }

    @SuppressWarnings("unchecked")
    private Host<Object> host(Tuning tuning) {
        return (Host<Object>) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Host.class},
                (proxy, method, arguments) -> switch (method.getName()) {
                    case "now" -> now;
                    case "tuning" -> tuning;
                    case "self" -> 1L;
                    case "random" -> new Random(1);
                    case "reachable" -> false;
                    case "grantedHalf" -> List.of();
                    default -> throw new UnsupportedOperationException(method.getName());
                });
    }
}
