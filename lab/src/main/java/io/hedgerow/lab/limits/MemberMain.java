package io.hedgerow.lab.limits;

import io.hedgerow.Hedgerow;
import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupStatus;
import io.hedgerow.api.Node;
import io.hedgerow.api.Protocol;
import io.hedgerow.lab.load.ClosedLoop;
import io.hedgerow.lab.load.Sink;
import io.hedgerow.lab.load.Workload;
import io.hedgerow.lab.local.EventCounts;
import io.hedgerow.lab.local.LocalCluster;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;

/** The child of a {@link MemberProcess}: a node with default settings that answers {@link Request}s, a line each. */
public final class MemberMain {
    static final String ANSWER = "=";

    private static final long[] DONE = {};
    private static final long REACH_NANOS = TimeUnit.MINUTES.toNanos(10);

    private final Node node;
    private final EventCounts events;
    private final Map<Long, ClosedLoop> clientsBySize = new HashMap<>();
    private List<Group> groups = List.of();

    private MemberMain(Node node, EventCounts events) {
        this.node = node;
        this.events = events;
    }

    /** Takes the member's name, its directory, the kind of {@link State}, and each founder as name=address. */
    public static void main(String[] args) {
        int status = 1;
        try {
            serve(args);
            status = 0;
        } catch (IOException | InterruptedException | RuntimeException e) {
            System.out.println(e);
        } finally {
            // The input ends when the parent does, and the node's threads must not outlive that.
            Runtime.getRuntime().halt(status);
        }
    }

    private static void serve(String[] args) throws IOException, InterruptedException {
        Path directory = Path.of(args[1]);
        Map<String, String> founders = new LinkedHashMap<>();
        Stream.of(args).skip(3).map(pair -> pair.split("=", 2)).forEach(pair -> founders.put(pair[0], pair[1]));
        EventCounts events = new EventCounts();
        Node node = State.valueOf(args[2])
                .keptBy(Hedgerow.node(args[0]), directory)
                .dataDir(directory.resolve("node"))
                .founders(founders)
                .metrics(events)
                .start();
        LocalCluster.awaitReady(node);

        MemberMain member = new MemberMain(node, events);
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = in.readLine(); line != null; line = in.readLine()) {
            long[] answer = member.answer(Request.valueOf(line.split(" ", 2)[0]), numbersOf(line));
            System.out.println(line(ANSWER, answer));
        }
    }

    static String line(String word, long... numbers) {
        return LongStream.of(numbers).mapToObj(number -> " " + number).collect(Collectors.joining("", word, ""));
    }

    static long[] numbersOf(String line) {
        return Stream.of(line.split(" ")).skip(1).mapToLong(Long::parseLong).toArray();
    }

    private long[] answer(Request request, long[] given) throws InterruptedException {
        return switch (request) {
            case OPEN_GROUPS -> {
                groups = LocalCluster.groups(node, (int) given[0], Protocol.QUEPAXA);
                yield DONE;
            }
            case WRITE -> write((int) given[0], given[1], Duration.ofMillis(given[2]));
            case WRITE_SINGLY -> writeSingly(given[0]);
            case SNAPSHOT -> new long[] {groups.get(0).snapshot().join()};
            case BARRIER -> {
                LocalCluster.forEach(groups, group -> group.barrier(Consistency.LINEARIZABLE));
                yield DONE;
            }
            case POSITIONS -> positions();
            case REACH -> reach(given[0]);
            case QUERY -> {
                byte[] query = ByteBuffer.allocate(Long.BYTES).putLong(given[0]).array();
                yield new long[] {
                    ByteBuffer.wrap(groups.get(0).query(query).join().reply()).getLong()
                };
            }
            case SNAPSHOTS_FETCHED -> new long[] {events.count("catch_up.snapshot")};
            case USAGE -> usage();
        };
    }

    private long[] write(int outstanding, long size, Duration time) throws InterruptedException {
        ClosedLoop client = clientsBySize.computeIfAbsent(
                size, bytes -> new ClosedLoop(Sink.of(groups.get(0)), new Workload(bytes.intValue())));
        long sent = client.sent();
        long errors = client.errors();
        Histogram latencies = client.drive(outstanding, time);
        long start = System.nanoTime();
        if (!client.drain()) throw new IllegalStateException("some commands never ended");
        // A stall that outlasts the spell shows only in how long the last commands took to end.
        long slowest = Math.max(latencies.getMaxValue(), System.nanoTime() - start);
        long failed = client.errors() - errors;
        return new long[] {client.sent() - sent - failed, failed, TimeUnit.NANOSECONDS.toMillis(slowest)};
    }

    private long[] writeSingly(long count) {
        Workload workload = new Workload(Workload.DEFAULT_BYTES);
        for (long number = 0; number < count; number++) {
            byte[] command = workload.command(number);
            LocalCluster.forEach(groups, group -> group.submit(command));
        }
        return DONE;
    }

    private long[] reach(long position) throws InterruptedException {
        long deadline = System.nanoTime() + REACH_NANOS;
        while (positions()[0] < position) {
            if (System.nanoTime() - deadline > 0) throw new IllegalStateException("it stayed behind " + position);
            Thread.sleep(10);
        }
        return DONE;
    }

    private long[] positions() {
        List<GroupStatus> all = LocalCluster.forEach(groups, Group::status);
        return new long[] {
            all.stream().mapToLong(GroupStatus::appliedPosition).sum(),
            all.stream()
                    .mapToLong(status -> status.decidedPosition() - status.firstKeptPosition() + 1)
                    .sum()
        };
    }

    private static long[] usage() {
        ManagementFactory.getMemoryMXBean().gc();
        // What the collection left, without what other threads have allocated since.
        long heap = ManagementFactory.getMemoryPoolMXBeans().stream()
                .flatMap(pool -> Stream.ofNullable(pool.getCollectionUsage()))
                .mapToLong(usage -> usage.getUsed())
                .sum();
        long buffers = ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                .mapToLong(BufferPoolMXBean::getMemoryUsed)
                .sum();
        return new long[] {heap, buffers, ManagementFactory.getThreadMXBean().getThreadCount()};
    }
}
