package io.hedgerow.server.memory;

import io.hedgerow.kv.StoreMemory;
import io.hedgerow.server.memory.HeapPlan.Use;
import io.hedgerow.spi.MetricsSink;
import java.util.function.LongSupplier;

/** One member's accounts of its heap, kept to its {@link HeapPlan}. Thread-safe. */
public final class Memory implements StoreMemory {
    /** The gauge of what clients hold, tagged by use. */
    public static final String GAUGE = "hedgerow.server.memory.bytes";

    private static final int ASSURED_SOCKETS = 64;
    private static final String ADVICE = " have used up their part of the heap, which HEDGEROW_OPTS=-Xmx... raises";

    private final HeapPlan plan;
    private final HeapGauge gauge;
    private final Scratch scratch;
    private final Pool requests;
    private final Pool replies;
    private final Pool connections;
    private final Pool watches;
    private final Pool sockets;
    private volatile long storeBytes;

    public Memory(HeapPlan plan) {
        this(plan, System::nanoTime);
    }

    /** The clock says which clients have stalled. */
    public Memory(HeapPlan plan, LongSupplier clock) {
        this.plan = plan;
        gauge = new HeapGauge(plan);
        scratch = new Scratch(() -> plan.scratch(storeBytes));
        requests = pool(Use.REQUESTS, "unanswered requests", clock);
        replies = pool(Use.REPLIES, "the keys and values that are being sent", clock);
        connections = pool(Use.CONNECTIONS, "connections", clock);
        watches = pool(Use.WATCHES, "watches and waiting locks", clock);
        sockets = new Pool(
                "connections have nearly used up the limit on open files, which ulimit -n raises",
                ASSURED_SOCKETS,
                () -> Math.max(0, OpenFiles.FOR_CLIENTS - ASSURED_SOCKETS),
                clock);
    }

    /** The usual plan for the whole of this JVM's heap. */
    public static Memory ofHeap() {
        return new Memory(new HeapPlan(Runtime.getRuntime().maxMemory()));
    }

    private Pool pool(Use use, String what, LongSupplier clock) {
        return new Pool(what + ADVICE, plan.share(use), () -> plan.loan(use, storeBytes), clock);
    }

    public Pool requests() {
        return requests;
    }

    public Pool replies() {
        return replies;
    }

    public Pool connections() {
        return connections;
    }

    public Pool watches() {
        return watches;
    }

    /** It counts descriptors, not bytes. */
    public Pool sockets() {
        return sockets;
    }

    public Scratch scratch() {
        return scratch;
    }

    /** How many bytes of responses clients may leave unread. */
    public long unreadLimit() {
        return plan.share(Use.UNREAD) + plan.loan(Use.UNREAD, storeBytes);
    }

    public long storeBytes() {
        return storeBytes;
    }

    /** Whether the heap is nearly full, whatever the accounts say. */
    public boolean isShort() {
        return gauge.isShort();
    }

    /** Leases are the one part of the store that takes heap in proportion to its size. */
    public boolean hasRoomForLeases() {
        return storeBytes < plan.store() && !gauge.isShort();
    }

    public void addGauges(MetricsSink metrics) {
        metrics.gauge(GAUGE, this::storeBytes, "use", "store");

        metrics.gauge(GAUGE, requests::used, "use", "requests");
        metrics.gauge(GAUGE, replies::used, "use", "replies");
        metrics.gauge(GAUGE, connections::used, "use", "connections");
        metrics.gauge(GAUGE, watches::used, "use", "watches");
    }

    @Override
    public long room() {
        return plan.store();
    }

    @Override
    public void holding(long bytes) {

        storeBytes = bytes;

        // What the JVM would throw in the end, and what stops the node without a step half done.
        if (!gauge.admits(bytes)) throw new OutOfMemoryError("the heap is too small for the store's leases");
    }
}
