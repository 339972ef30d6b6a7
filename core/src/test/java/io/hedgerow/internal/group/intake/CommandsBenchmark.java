package io.hedgerow.internal.group.intake;

import io.hedgerow.api.Result;
import io.hedgerow.internal.history.CommandList;
import io.hedgerow.internal.shared.Budget;
import io.hedgerow.internal.shared.Meters;
import io.hedgerow.spi.MetricsSink;
import java.util.concurrent.CompletableFuture;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.Blackhole;

/** What one command costs in a batch: at its origin, and on every replica's apply thread. */
@State(Scope.Thread)
@OperationsPerInvocation(CommandsBenchmark.BATCH)
public class CommandsBenchmark {
    private static final Meters METERS = new Meters(MetricsSink.NONE);
    static final int BATCH = 512;

    @Param({"17", "1024"})
    public int bytes;

    private final Budget budget = new Budget(Long.MAX_VALUE);
    private byte[] command;
    private byte[] body;

    @Setup
    public void prepare() {
        command = new byte[bytes];
        body = gather();
    }

    @Benchmark
    public byte[] gather() {
        Commands batch = new Commands(0, budget, null, METERS, BATCH, body == null ? 0 : body.length);
        for (int index = 0; index < BATCH; index++) batch.add(0, command, new CompletableFuture<Result>());
        return batch.takeBody(null);
    }

    @Benchmark
    public void walk(Blackhole machine) {
        CommandList.forEach(body, (index, kind, next) -> machine.consume(next));
    }
}
