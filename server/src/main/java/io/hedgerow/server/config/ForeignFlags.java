package io.hedgerow.server.config;

import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** The flags of etcd that have no counterpart here, and what becomes of each. */
public final class ForeignFlags {
    private static final String TUNING = """
            heartbeat-interval initial-election-tick-advance pre-vote snapshot-count max-snapshots
            max-wals wal-dir backend-batch-interval backend-batch-limit backend-bbolt-freelist-type unsafe-no-fsync
            grpc-keepalive-min-time grpc-keepalive-interval grpc-keepalive-timeout max-concurrent-streams
            socket-reuse-port socket-reuse-address raft-read-timeout raft-write-timeout
            strict-reconfig-check enable-v2 enable-grpc-gateway enable-pprof cors feature-gates
            debug logger log-output log-package-levels enable-log-rotation
            log-rotation-config-json discovery-fallback proxy-failure-wait proxy-refresh-interval proxy-dial-timeout
            proxy-write-timeout proxy-read-timeout v2-deprecation self-signed-cert-validity
            """;
    private static final String ONCE_EXPERIMENTAL = """
            initial-corrupt-check max-learners snapshot-catchup-entries
            corrupt-check-time compact-hash-check-enabled compact-hash-check-time compaction-batch-limit
            compaction-sleep-interval enable-lease-checkpoint enable-lease-checkpoint-persist warning-apply-duration
            warning-unary-request-duration downgrade-check-time memory-mlock bootstrap-defrag-threshold-megabytes
            txn-mode-write-with-shared-buffer stop-grpc-service-on-defrag peer-skip-client-san-verification
            """;
    private static final String SELF_SIGNED = "auto-tls peer-auto-tls";
    private static final String RESTRICTIONS = """
            client-crl-file peer-crl-file client-cert-allowed-hostname client-cert-allowed-cn
            host-whitelist ca-file peer-ca-file client-cert-file client-key-file
            peer-client-cert-file peer-client-key-file listen-client-http-urls
            """;
    private static final String DISCOVERY =
            "discovery discovery-srv discovery-srv-name discovery-proxy discovery-token discovery-endpoints proxy";

    private static final Set<String> IGNORED = words(TUNING + ONCE_EXPERIMENTAL);
    private static final Map<String, String> REFUSED = refusals();
    private static final Set<String> MEANS_OFF = Set.of("", "false", "0", "no", "off", "*");

    private ForeignFlags() {}

    public static Set<String> keys() {
        Set<String> all = new TreeSet<>(IGNORED);
        all.addAll(REFUSED.keySet());
        return all;
    }

    /** The flags that etcd 3.5 spells with {@link Settings#EXPERIMENTAL} in front. */
    public static Set<String> experimentalKeys() {
        return new TreeSet<>(words(ONCE_EXPERIMENTAL + Flag.WATCH_PROGRESS_NOTIFY_INTERVAL.key()));
    }

    static boolean isIgnored(String key) {
        return IGNORED.contains(key);
    }

    /** Why this setting cannot be passed over, if it cannot. */
    static Optional<String> refusal(String key, String value) {
        return MEANS_OFF.contains(value.toLowerCase(Locale.ROOT))
                ? Optional.empty()
                : Optional.ofNullable(REFUSED.get(key));
    }

    private static Map<String, String> refusals() {
        Map<String, String> reasons = new TreeMap<>();
        words(SELF_SIGNED).forEach(key -> reasons.put(key, "certificates are not generated; give certificate files"));
        words(RESTRICTIONS).forEach(key -> reasons.put(key, "going on without it would weaken security"));
        words(DISCOVERY).forEach(key -> reasons.put(key, "name the members with --initial-cluster"));
        reasons.put("force-new-cluster", "see 'hedgerow admin --help' for the way back from a lost majority");
        return reasons;
    }

    private static Set<String> words(String text) {
        return Set.of(text.strip().split("\\s+"));
    }
}
