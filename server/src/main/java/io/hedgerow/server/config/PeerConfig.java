package io.hedgerow.server.config;

import io.hedgerow.api.Tls;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a member finds and meets the others.
 *
 * @param members the founders or, when {@code joining}, some members of the running cluster; by name, as host and port
 * @param token empty if there is none
 * @param zone empty if there is none
 * @param alsoListen the URLs to bind besides {@code listen}
 * @param tls null if the peer URLs begin with {@code http}
 * @param allowedCommonNames of the only certificates that open the peer and admin ports
 * @param allowedHosts the same, by a host that the certificates name
 */
public record PeerConfig(
        Map<String, String> members,
        boolean joining,
        String token,
        String zone,
        boolean witness,
        Url listen,
        List<Url> alsoListen,
        Url advertise,
        Optional<AdminConfig> admin,
        @Nullable Tls tls,
        List<String> allowedCommonNames,
        List<String> allowedHosts) {
    private static final Url DEFAULT_URL = new Url(false, "localhost", 2380);
    private static final String ETCD_DEFAULT_TOKEN = "etcd-cluster";

    static PeerConfig read(Settings settings, String name) {
        Map<String, Url> cluster = cluster(settings);
        if (!cluster.isEmpty() && !cluster.containsKey(name)) {
            throw settings.wrong(
                    Flag.INITIAL_CLUSTER, "it does not include this member, whose --name is '" + name + "'");
        }
        List<Url> listen = settings.urls(Flag.LISTEN_PEER_URLS);
        Url advertise = advertised(settings, cluster.get(name), listen);
        cluster.putIfAbsent(name, advertise);
        boolean joining =
                settings.choice(Flag.INITIAL_CLUSTER_STATE, "new", "existing").equals("existing");

        boolean secure = advertise.tls();
        if (Stream.concat(cluster.values().stream(), listen.stream()).anyMatch(url -> url.tls() != secure)) {
            throw new ConfigException("the peer URLs mix http and https: use one or the other on every member");
        }
        Map<String, String> members = new TreeMap<>();
        cluster.forEach((member, url) -> members.put(member, url.address()));
        // The most exposed comes first, since the admin port is guarded as well as that one.
        List<Url> bindings = (listen.isEmpty() ? List.of(advertise) : listen)
                .stream().sorted(Comparator.comparing(Url::isLoopback)).toList();
        Url bound = bindings.get(0);
        // Members that share a machine would fight over one default port.
        boolean alone = cluster.entrySet().stream()
                .filter(member -> !member.getKey().equals(name))
                .noneMatch(member -> member.getValue().isLoopback()
                        || member.getValue().host().equals(advertise.host()));
        Tls tls = tls(settings, secure);
        boolean witness = settings.isOn(Flag.WITNESS);
        Optional<AdminConfig> admin =
                AdminConfig.read(settings, bound, tls, !witness && alone && bound.port() == DEFAULT_URL.port());
        if (witness && admin.isPresent()) {
            settings.notice("a witness has no admin port, so " + Flag.LISTEN_ADMIN_ADDR + " has no effect");
            admin = Optional.empty();
        }
        boolean checked = secure || admin.filter(port -> port.tls() != null).isPresent();
        return new PeerConfig(
                members,
                joining,
                token(settings),
                settings.text(Flag.ZONE).orElse(""),
                witness,
                bound,
                bindings.subList(1, bindings.size()),
                advertise,
                admin,
                tls,
                allowed(settings, Flag.PEER_CERT_ALLOWED_CN, checked),
                allowed(settings, Flag.PEER_CERT_ALLOWED_HOSTNAME, checked));
    }

    /** Whether a certificate must have an allowed name. Otherwise it must name a member's host. */
    public boolean restrictsNames() {
        return !allowedCommonNames.isEmpty() || !allowedHosts.isEmpty();
    }

    /** To etcd, writing its default token and leaving the flag out are the same. */
    private static String token(Settings settings) {
        return settings.text(Flag.INITIAL_CLUSTER_TOKEN)
                .filter(token -> !token.equals(ETCD_DEFAULT_TOKEN))
                .orElse("");
    }

    private static List<String> allowed(Settings settings, Flag flag, boolean anyPortChecks) {
        List<String> names = settings.list(flag);
        if (names.isEmpty()) return names;
        if (!anyPortChecks) throw settings.wrong(flag, "it needs https peer URLs, or an admin port with TLS");

        return names;
    }

    private static Map<String, Url> cluster(Settings settings) {
        Map<String, Url> cluster = new TreeMap<>();
        for (String member : settings.list(Flag.INITIAL_CLUSTER)) {
            String[] parts = member.split("=", 2);
            if (parts.length < 2)
                throw settings.wrong(Flag.INITIAL_CLUSTER, "'" + member + "' is not of the form NAME=URL");
            Url url = settings.url(Flag.INITIAL_CLUSTER, parts[1].strip());
            Url first = cluster.computeIfAbsent(parts[0].strip(), name -> url);
            if (!first.equals(url)) {
                settings.notice("a member has one peer URL, so '" + parts[0] + "' is dialled only at " + first);
            }
        }
        return cluster;
    }

    /** The one URL that the cluster records. {@code listed} is this member's in {@code --initial-cluster}. */
    private static Url advertised(Settings settings, @Nullable Url listed, List<Url> listen) {
        List<Url> urls = settings.urls(Flag.INITIAL_ADVERTISE_PEER_URLS);
        if (urls.isEmpty() && listed != null) return listed;
        if (urls.isEmpty()) {
            return Stream.concat(listen.stream().filter(url -> !url.isLoopback()), listen.stream())
                    .findFirst()
                    .orElse(DEFAULT_URL);
        }
        Url chosen = listed != null && urls.contains(listed) ? listed : urls.get(0);
        if (urls.size() > 1) settings.notice("a member has one peer URL, so it advertises only " + chosen);
        return chosen;
    }

    private static @Nullable Tls tls(Settings settings, boolean secure) {
        if (!secure) {
            String need = "https peer URLs";
            if (settings.isOn(Flag.PEER_CLIENT_CERT_AUTH)) settings.refuseAny(need, Flag.PEER_CLIENT_CERT_AUTH);
            settings.refuseAny(
                    need,
                    Flag.PEER_CERT_FILE,
                    Flag.PEER_KEY_FILE,
                    Flag.PEER_TRUSTED_CA_FILE,
                    Flag.PEER_CLIENT_CERT_FILE,
                    Flag.PEER_CLIENT_KEY_FILE,
                    Flag.PEER_CRL_FILE);
            return null;
        }
        Function<Flag, Path> file =
                flag -> settings.path(flag).orElseThrow(() -> settings.wrong(flag, "https peer URLs need it"));
        Tls tls = new Tls(
                        file.apply(Flag.PEER_CERT_FILE),
                        file.apply(Flag.PEER_KEY_FILE),
                        file.apply(Flag.PEER_TRUSTED_CA_FILE))
                .withRevoked(settings.path(Flag.PEER_CRL_FILE).orElse(null));
        Optional<Path> dialling = settings.path(Flag.PEER_CLIENT_CERT_FILE);
        Optional<Path> diallingKey = settings.path(Flag.PEER_CLIENT_KEY_FILE);
        if (dialling.isPresent() && diallingKey.isPresent()) return tls.withDialling(dialling.get(), diallingKey.get());
        settings.refuseAny(Flag.PEER_CLIENT_KEY_FILE.toString(), Flag.PEER_CLIENT_CERT_FILE);
        settings.refuseAny(Flag.PEER_CLIENT_CERT_FILE.toString(), Flag.PEER_CLIENT_KEY_FILE);
        return tls;
    }
}
