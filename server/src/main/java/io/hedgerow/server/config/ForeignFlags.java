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
            max-wals wal-dir backend-batch-interval backend-batch-limit unsafe-no-fsync
            grpc-keepalive-min-time grpc-keepalive-interval grpc-keepalive-timeout max-concurrent-streams
            socket-reuse-port socket-reuse-address raft-read-timeout raft-write-timeout
            strict-reconfig-check enable-v2 enable-grpc-gateway enable-pprof cors feature-gates
            debug logger log-output log-package-levels enable-log-rotation
            log-rotation-config-json discovery-fallback proxy-failure-wait proxy-refresh-interval proxy-dial-timeout
            proxy-write-timeout proxy-read-timeout v2-deprecation self-signed-cert-validity disable-log-sampling
            next-cluster-version-compatible client-cert-file client-key-file skip-client-san-verification socket-options
            discovery-dial-timeout discovery-request-timeout discovery-keepalive-time discovery-keepalive-timeout
            discovery-insecure-transport discovery-insecure-skip-tls-verify discovery-cert discovery-key
            discovery-cacert discovery-user discovery-password
            """;
    /** etcd ignores these too, and also {@code --config}, which here is taken for a slip of {@code --config-file}. */
    private static final String OBSOLETE = """
            cluster-active-size cluster-remove-delay cluster-sync-interval force max-result-buffer max-retry-attempts
            peer-heartbeat-interval peer-election-timeout retry-interval snapshot v vv
            """;

    private static final String ONCE_EXPERIMENTAL = """
            initial-corrupt-check max-learners snapshot-catchup-entries
            corrupt-check-time compact-hash-check-enabled compact-hash-check-time compaction-batch-limit
            compaction-sleep-interval enable-lease-checkpoint enable-lease-checkpoint-persist warning-apply-duration
            warning-unary-request-duration downgrade-check-time memory-mlock bootstrap-defrag-threshold-megabytes
            txn-mode-write-with-shared-buffer stop-grpc-service-on-defrag peer-skip-client-san-verification
            enable-distributed-tracing distributed-tracing-address distributed-tracing-service-name
            distributed-tracing-instance-id distributed-tracing-sampling-rate enable-v2v3 backend-bbolt-freelist-type
            wait-cluster-ready-timeout set-member-localaddr snapshot-catch-up-entries
            """;
    private static final Map<String, Flag> OVERRULERS =
            Map.of("auto-tls", Flag.CERT_FILE, "peer-auto-tls", Flag.PEER_CERT_FILE);

    private static final String DISCOVERY =
            "discovery discovery-srv discovery-srv-name discovery-proxy discovery-token discovery-endpoints proxy";

    private static final Set<String> IGNORED = words(TUNING + OBSOLETE + ONCE_EXPERIMENTAL);
    private static final Map<String, String> REFUSED = refusals();
    private static final Set<String> MEANS_OFF = Set.of("", "false", "f", "0", "no", "off");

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

    /** The flag with which etcd itself passes over this one, if there is such a flag. */
    static Optional<Flag> overrulerOf(String key) {
        return Optional.ofNullable(OVERRULERS.get(key));
    }

    private static Map<String, String> refusals() {
        Map<String, String> reasons = new TreeMap<>();
        OVERRULERS.keySet().forEach(key -> reasons.put(key, "certificates are not generated; give certificate files"));
        reasons.put("ca-file", "use " + Flag.TRUSTED_CA_FILE);
        reasons.put("peer-ca-file", "use " + Flag.PEER_TRUSTED_CA_FILE);
        words(DISCOVERY).forEach(key -> reasons.put(key, "name the members with --initial-cluster"));
        reasons.put("force-new-cluster", "see 'hedgerow admin --help' for the way back from a lost majority");
        return reasons;
    }

    private static Set<String> words(String text) {
        return Set.of(text.strip().split("\\s+"));
    }
}
