package io.hedgerow.server.config;

import io.hedgerow.api.Protocol;
import io.hedgerow.server.etcd.ApiSettings;
import io.hedgerow.server.memory.HeapPlan;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * Everything that a server is told, checked.
 *
 * @param quotaAtLevelOne the quota for as long as members of release 1.0.0 may be in the cluster
 * @param keepHistoryFor zero unless compaction is periodic
 * @param keepRevisions zero unless compaction is by revision
 * @param notices what the operator should hear about the settings
 */
public record ServerConfig(
        String name,
        Path dataDir,
        PeerConfig peers,
        ClientConfig clients,
        Protocol protocol,
        Optional<Duration> hedgingDelay,
        Optional<Duration> electionTimeout,
        HeapPlan heap,
        long quota,
        long quotaAtLevelOne,
        Duration keepHistoryFor,
        long keepRevisions,
        ApiSettings api,
        LogConfig log,

        int exitCodeWhenRemoved,
        List<String> notices) {

    private static final long DEFAULT_QUOTA = 2L << 30;
    private static final int DEFAULT_MAX_REQUEST_BYTES = 1536 * 1024;
    private static final int LARGEST_MAX_REQUEST_BYTES = 10 << 20;
    private static final int DEFAULT_MAX_TXN_OPS = 128;
    private static final int LAST_EXIT_CODE = 125;
    private static final Duration DEFAULT_PROGRESS_INTERVAL = Duration.ofMinutes(10);
    private static final Duration SHORTEST_PROGRESS_INTERVAL = Duration.ofMillis(100);

    /**
     * Checks the settings, and fills in the defaults.
     *
     * @throws ConfigException if any is wrong
     */
    public static ServerConfig read(Settings settings) {
        return read(settings, Runtime.getRuntime().maxMemory());
    }

    /** The same, for a member that has only so many bytes of the heap to itself. */
    public static ServerConfig read(Settings settings, long heapBytes) {
        String name = settings.text(Flag.NAME).orElse("default");
        PeerConfig peers = PeerConfig.read(settings, name);
        ClientConfig clients = ClientConfig.read(settings, peers.tls() != null);
        String protocol = settings.choice(
                Flag.PROTOCOL,
                Stream.of(Protocol.values()).map(Protocol::toString).toArray(String[]::new));
        boolean periodic = settings.choice(Flag.AUTO_COMPACTION_MODE, "periodic", "revision")
                .equals("periodic");
        Optional<Duration> keepFor = periodic
                ? atLeast(settings, Flag.AUTO_COMPACTION_RETENTION, TimeUnit.HOURS, Duration.ofSeconds(1))
                : Optional.empty();
        ApiSettings api = new ApiSettings(
                settings.cappedNumber(Flag.MAX_REQUEST_BYTES, DEFAULT_MAX_REQUEST_BYTES, LARGEST_MAX_REQUEST_BYTES),
                settings.cappedNumber(Flag.MAX_TXN_OPS, DEFAULT_MAX_TXN_OPS, Integer.MAX_VALUE),
                atLeast(settings, Flag.WATCH_PROGRESS_NOTIFY_INTERVAL, TimeUnit.NANOSECONDS, SHORTEST_PROGRESS_INTERVAL)
                        .orElse(DEFAULT_PROGRESS_INTERVAL),
                clients.advertise().stream().map(Url::toString).toList(),
                peers.advertise().scheme(),
                AuthConfig.read(settings));
        HeapPlan heap = new HeapPlan(heapBytes);
        long written = settings.signedNumber(Flag.QUOTA_BACKEND_BYTES);
        long asked = written < 0 ? Long.MAX_VALUE : written;
        return new ServerConfig(
                name,
                settings.path(Flag.DATA_DIR).orElse(Path.of(name + ".hedgerow")),
                peers,
                clients,
                Protocol.named(protocol),
                settings.time(Flag.HEDGING_DELAY, TimeUnit.MILLISECONDS),
                atLeast(settings, Flag.ELECTION_TIMEOUT, TimeUnit.MILLISECONDS, Duration.ofMillis(1)),
                heap,
                asked == 0 ? DEFAULT_QUOTA : asked,
                asked == 0 ? Math.min(DEFAULT_QUOTA, heap.store()) : heap.quotaOnHeap(asked),
                keepFor.orElse(Duration.ZERO),
                periodic ? 0 : revisionsToKeep(settings),
                api,
                LogConfig.read(settings),
                (int) settings.number(Flag.EXIT_CODE_WHEN_REMOVED, 1, LAST_EXIT_CODE),
                settings.notices());
    }

    /** etcd takes a time here too, and keeps a revision for each of its nanoseconds. */
    private static long revisionsToKeep(Settings settings) {
        Flag flag = Flag.AUTO_COMPACTION_RETENTION;
        if (!settings.text(flag).orElse("").matches(".*[hms]")) return settings.number(flag, 0, Long.MAX_VALUE);
        long revisions = settings.time(flag, TimeUnit.NANOSECONDS).orElseThrow().toNanos();
        settings.notice(
                flag + " is a time, but the mode is revision: as in etcd, " + revisions + " revisions are kept");
        return revisions;
    }

    /** As in etcd, a time of zero asks for the default. */
    private static Optional<Duration> atLeast(Settings settings, Flag flag, TimeUnit bareUnit, Duration least) {
        Optional<Duration> time = settings.time(flag, bareUnit).filter(value -> !value.isZero());
        if (time.isEmpty() || time.get().compareTo(least) >= 0) return time;
        settings.notice(flag + " is below the limit, so it is " + least.toMillis() + "ms");
        return Optional.of(least);
    }
}
