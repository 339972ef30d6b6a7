package io.hedgerow.server.config;

import java.util.Locale;

/** The settings that have an effect. {@link ForeignFlags} lists the rest of etcd's. */
public enum Flag {
    CONFIG_FILE("FILE", "A YAML file of settings. It overrides flags, which override ETCD_* variables."),
    NAME("NAME", "This member's name. Default: default."),
    DATA_DIR("DIR", "Where this member keeps its data. Default: NAME.hedgerow."),
    INITIAL_CLUSTER("NAME=URL,...", "The founders and their peer URLs. Default: this member alone."),
    INITIAL_CLUSTER_STATE("STATE", "new, or existing to join after 'etcdctl member add'. Default: new."),
    INITIAL_CLUSTER_TOKEN(
            "TEXT",
            "Tells this cluster from others: an empty member founds or joins only with those that have the same."),
    ZONE("NAME", "A label shared by members that may fail together, such as a site or a rack. Default: none."),
    WITNESS("", "Runs the witness, which keeps no keys and lets either half of the voters go on without the other."),
    LISTEN_PEER_URLS("URL,...", "Where to listen for other members. Default: the advertised peer URL."),
    INITIAL_ADVERTISE_PEER_URLS(
            "URL",
            "Where other members reach this one. Default: as in --initial-cluster, --listen-peer-urls, or http://localhost:2380."),
    LISTEN_CLIENT_URLS("URL,...", "Where to listen for clients. Default: http://localhost:2379."),
    LISTEN_CLIENT_HTTP_URLS(
            "URL,...", "Moves the gateway and the pages here, and leaves only gRPC at --listen-client-urls."),
    HOST_WHITELIST(
            "HOST,...", "The hosts by which the gateway and the pages may be asked for without TLS. Default: any."),
    ADVERTISE_CLIENT_URLS("URL,...", "Where clients reach this member. Default: --listen-client-urls."),
    LISTEN_METRICS_URLS("URL,...", "More places to serve /metrics and the health checks, and nothing else."),
    LISTEN_ADMIN_ADDR(
            "HOST:PORT",
            "Where to serve 'hedgerow status' and 'admin'; or none. It uses the peers' TLS, or else the clients' if they"
                    + " need certificates; http://HOST:PORT asks for no TLS. Default: 127.0.0.1:2385, or none if the peer"
                    + " port is not 2380, another member is on this host, or only clients need certificates."),
    PROTOCOL(
            "PROTOCOL",
            "What a new cluster starts with: quepaxa (default), multi-paxos, raft, mencius, rabia or epaxos."),
    HEDGING_DELAY("TIME", "Fixes QuePaxa's hedging delay, as in 5ms. Default: measured."),
    ELECTION_TIMEOUT(
            "TIME", "How long the other protocols wait for a silent leader, in ms or with a unit. Default: 1000."),
    QUOTA_BACKEND_BYTES(
            "BYTES",
            "The store's largest size, or -1 for no limit. Default: 2 GiB. Until the format level is 2, it is capped to fit in the heap."),
    MAX_REQUEST_BYTES("BYTES", "The largest write. More than 10 MiB counts as that. Default: 1572864."),
    MAX_TXN_OPS("COUNT", "The most operations in a transaction. Default: 128."),
    AUTO_COMPACTION_MODE("MODE", "periodic (default) or revision."),
    AUTO_COMPACTION_RETENTION(
            "AMOUNT", "The history to keep: hours, a time with a unit, or revisions. Default: 0, which keeps all."),
    WATCH_PROGRESS_NOTIFY_INTERVAL(
            "TIME", "How often idle watches get the progress notices that they ask for. Default: 10m."),
    CERT_FILE("FILE", "The certificate for https client URLs."),
    KEY_FILE("FILE", "Its key."),
    TRUSTED_CA_FILE("FILE", "Admits only clients whose certificates these authorities signed."),
    CLIENT_CERT_AUTH(
            "", "Needs --trusted-ca-file. With auth on, a call without a token is by its certificate's common name."),
    CLIENT_CRL_FILE("FILE", "Refuses the clients' certificates that are on this revocation list."),
    CLIENT_CERT_ALLOWED_CN("NAME,...", "Admits only clients whose certificates have one of these common names."),
    CLIENT_CERT_ALLOWED_HOSTNAME("HOST,...", "The same for certificates that name one of these hosts."),
    TLS_MIN_VERSION("VERSION", "For clients: TLS1.2 (default) or TLS1.3."),
    TLS_MAX_VERSION("VERSION", "For clients: TLS1.2 or TLS1.3 (default)."),
    CIPHER_SUITES("NAME,...", "For clients: the ciphers allowed in TLS 1.2."),
    PEER_CERT_FILE("FILE", "The certificate for https peer URLs."),
    PEER_KEY_FILE("FILE", "Its key."),
    PEER_CLIENT_CERT_FILE("FILE", "The certificate to show when dialling a member. Default: --peer-cert-file."),
    PEER_CLIENT_KEY_FILE("FILE", "Its key."),
    PEER_CRL_FILE("FILE", "Refuses the members' certificates that are on this revocation list."),
    PEER_TRUSTED_CA_FILE("FILE", "The authorities that sign members' certificates."),
    PEER_CLIENT_CERT_AUTH("", "Insists on https peer URLs, on which both ends always show certificates."),
    PEER_CERT_ALLOWED_CN(
            "NAME,...",
            "Only certificates with these common names open the peer and admin ports. Default: those that name a member's host."),
    PEER_CERT_ALLOWED_HOSTNAME("HOST,...", "The same for certificates that name these hosts."),
    AUTH_TOKEN(
            "KIND",
            "What users get for a password: simple (default), or jwt,sign-method=RS256,priv-key=FILE,pub-key=FILE,ttl=5m."),
    AUTH_TOKEN_TTL("SECONDS", "How long a simple token lasts. Default: 300."),
    BCRYPT_COST("COST", "How hard passwords are to hash, from 4 to 31. Default: 10."),
    LOG_LEVEL("LEVEL", "debug, info (default), warn or error."),
    LOG_FORMAT("FORMAT", "console (default) or json."),
    LOG_OUTPUTS("PLACE,...", "stderr (default), stdout or files."),
    METRICS("DETAIL", "basic or extensive. Either way, all metrics are exported."),
    EXIT_CODE_WHEN_REMOVED("CODE", "Lets a supervisor tell that no restart will help. Default: 1, as for any failure.");

    private final String label;
    private final String description;

    Flag(String label, String description) {
        this.label = label;
        this.description = description;
    }

    /** As written after {@code --}, or in the file. */
    public String key() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** What to call the value in help; empty for a flag that is just on or off. */
    public String label() {
        return label;
    }

    public String description() {
        return description;
    }

    @Override
    public String toString() {
        return "--" + key();
    }
}
