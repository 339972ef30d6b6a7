package io.hedgerow.examples;

import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Master;
import io.hedgerow.api.Node;
import io.hedgerow.api.Result;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A service sharded over many groups, to run on every member. Any member takes a message, and the master of its shard
 * delivers it. Masters spread over the members by themselves, and move when one dies.
 */
public final class PostOffice implements AutoCloseable {
    /** The name under which every member registers {@link Outbox}. */
    public static final String MACHINE = "outbox";

    private static final Logger LOG = LoggerFactory.getLogger(PostOffice.class);
    private static final GroupOptions SHARD = GroupOptions.of(MACHINE).withMaster(Duration.ofSeconds(1));
    private static final long ROUND_MILLIS = 50;

    /** The outside world. A master that dies may leave its successor to deliver a message again. */
    @FunctionalInterface
    public interface Courier {
        /** A receiver can refuse a late master, whose token is below the greatest that it has seen from the shard. */
        void deliver(String shard, long token, String message);
    }

    private final List<Group> shards;
    private final Courier courier;
    private final ScheduledExecutorService rounds = Executors.newSingleThreadScheduledExecutor();

    public PostOffice(Node node, int shardCount, Courier courier) {
        this.courier = courier;
        shards = IntStream.range(0, shardCount)
                .mapToObj(shard -> node.createGroup("shard-" + shard, SHARD).join())
                .toList();
        rounds.scheduleWithFixedDelay(() -> shards.forEach(this::serve), 0, ROUND_MILLIS, TimeUnit.MILLISECONDS);
    }

    /** Completes once the message is safe on a majority. */
    public CompletableFuture<Result> post(String message) {
        return shards.get(Math.floorMod(message.hashCode(), shards.size())).submit(Text.bytes("+" + message));
    }

    /** How many shards this member is the master of. */
    public long mastered() {
        return shards.stream().filter(shard -> shard.master().isMine()).count();
    }

    private void serve(Group shard) {
        Master master = shard.master();
        try {
            // The token is read first, so that it is never a successor's.
            Optional<Master.Tenure> tenure = master.current();
            while (tenure.isPresent() && master.isMine() && master.current().equals(tenure)) {
                String message = Text.of(shard.query(new byte[0]).join());
                if (message.isEmpty()) return;
                courier.deliver(shard.name(), tenure.get().token(), message);
                shard.submit(Text.bytes("-" + message)).join();
            }
        } catch (RuntimeException e) {
            LOG.warn("{} will be tried again in the next round: {}", shard.name(), e.toString());
        }
    }

    @Override
    public void close() {
        rounds.shutdownNow();
    }
}
