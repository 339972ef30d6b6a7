package io.hedgerow.sim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.hedgerow.api.ApplyContext;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Result;
import io.hedgerow.api.Snapshot;
import io.hedgerow.api.StateMachine;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.Test;

/** The simulator as users take it: a test kit for their own state machines. */
class SimulatedClusterTest {
    /** Adds up what it is given by {@code amount}, which a careless author might take from a clock. */
    private static final class Sum implements StateMachine {
        private final LongSupplier amount;
        private long total;

        Sum(LongSupplier amount) {
            this.amount = amount;
        }

        @Override
        public byte[] apply(ByteBuffer command, ApplyContext context) {
            total += amount.getAsLong();
            return query(command);
        }

        @Override
        public byte[] query(ByteBuffer query) {
            return Long.toString(total).getBytes(StandardCharsets.UTF_8);
        }

        @Override
        public Snapshot snapshot() {
            byte[] frozen = query(ByteBuffer.allocate(0));
            return out -> out.write(frozen);
        }

        @Override
        public void restore(InputStream in) throws IOException {
            total = Long.parseLong(new String(in.readAllBytes(), StandardCharsets.UTF_8));
        }
    }

    private static Result addThenCrashAndRead(LongSupplier amount) {
        SimulatedCluster cluster = SimulatedCluster.withSeed(1)
                .stateMachine("sum", () -> new Sum(amount))
                .compareReplies()
                .start();
        cluster.createGroup("visits", GroupOptions.of("sum"));
        cluster.await(cluster.member("a").group("visits").submit(new byte[0]));
        cluster.member("a").crash();
        return cluster.await(cluster.member("b").group("visits").query(new byte[0]));
    }

    @Test
    void aDeterministicMachineSurvivesACrash() {
        assertThat(addThenCrashAndRead(() -> 5).reply()).asString().isEqualTo("5");
    }

    @Test
    void aMachineThatIsNotDeterministicIsCaught() {
        assertThatThrownBy(() -> addThenCrashAndRead(new AtomicLong()::incrementAndGet))
                .isInstanceOf(AssertionError.class)
                .hasMessageContainingAll("not deterministic", "position 1");
    }

    @Test
    void waitingInVainNamesTheSeed() {
        SimulatedCluster cluster = SimulatedCluster.withSeed(42).members(1).start();
        assertThatThrownBy(() -> cluster.await(new CompletableFuture<>())).hasMessageContaining("seed 42");
    }
}
