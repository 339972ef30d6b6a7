package io.hedgerow.server.config;

import io.hedgerow.api.Tls;
import java.nio.file.Path;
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
 * @param tls null if the peer URLs begin with {@code http}
 * @param allowedCommonNames of certificates that open the peer and admin ports though they name no member's host
 * @param allowedHosts the same, by a host that the certificates name
 */
public record PeerConfig(
        Map<String, String> members,
        boolean joining,
        String token,
        Url listen,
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
        Optional<Url> listen = firstUrl(settings, Flag.LISTEN_PEER_URLS);
        Url advertise = firstUrl(settings, Flag.INITIAL_ADVERTISE_PEER_URLS)
                .orElse(cluster.getOrDefault(name, listen.orElse(DEFAULT_URL)));
        cluster.putIfAbsent(name, advertise);
        boolean joining =
                settings.choice(Flag.INITIAL_CLUSTER_STATE, "new", "existing").equals("existing");

        boolean secure = advertise.tls();
        if (Stream.concat(cluster.values().stream(), listen.stream()).anyMatch(url -> url.tls() != secure)) {
            throw new ConfigException("the peer URLs mix http and https: use one or the other on every member");
        }
        Map<String, String> members = new TreeMap<>();
        cluster.forEach((member, url) -> members.put(member, url.address()));
        Url bound = listen.orElse(advertise);
        // Members that share a machine would fight over one default port.
        boolean alone = cluster.entrySet().stream()
                .filter(member -> !member.getKey().equals(name))
                .noneMatch(member -> member.getValue().isLoopback()
                        || member.getValue().host().equals(advertise.host()));
        Tls tls = tls(settings, secure);
        Optional<AdminConfig> admin =
                AdminConfig.read(settings, bound, tls, alone && bound.port() == DEFAULT_URL.port());
        boolean checked = secure || admin.filter(port -> port.tls() != null).isPresent();
        return new PeerConfig(
                members,
                joining,
                token(settings),
                bound,
                advertise,
                admin,
                tls,
                allowed(settings, Flag.PEER_CERT_ALLOWED_CN, checked),
                allowed(settings, Flag.PEER_CERT_ALLOWED_HOSTNAME, checked));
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
        settings.notice(flag + " adds to the certificates that name a member's host. Unlike in etcd, it does not"
                + " exclude those");
        return names;
    }

    private static Map<String, Url> cluster(Settings settings) {
        Map<String, Url> cluster = new TreeMap<>();
        for (String member : settings.list(Flag.INITIAL_CLUSTER)) {
            String[] parts = member.split("=", 2);
            if (parts.length < 2)
                throw settings.wrong(Flag.INITIAL_CLUSTER, "'" + member + "' is not of the form NAME=URL");
            if (cluster.put(parts[0].strip(), settings.url(Flag.INITIAL_CLUSTER, parts[1].strip())) != null) {
                throw settings.wrong(
                        Flag.INITIAL_CLUSTER, "'" + parts[0] + "' appears twice, and a member has one peer URL");
            }
        }
        return cluster;
    }

    private static Optional<Url> firstUrl(Settings settings, Flag flag) {
        List<Url> urls = settings.urls(flag);
        if (urls.size() > 1)
            settings.notice("a member has one peer URL, so of " + flag + " only " + urls.get(0) + " is used");
        return urls.stream().findFirst();
    }

    private static @Nullable Tls tls(Settings settings, boolean secure) {
        if (!secure) {
            if (settings.isOn(Flag.PEER_CLIENT_CERT_AUTH))
                throw settings.wrong(Flag.PEER_CLIENT_CERT_AUTH, "it needs https peer URLs");
            for (Flag flag : List.of(Flag.PEER_CERT_FILE, Flag.PEER_KEY_FILE, Flag.PEER_TRUSTED_CA_FILE)) {
                if (settings.text(flag).isPresent()) throw settings.wrong(flag, "it needs https peer URLs");
            }
            return null;
        }
        Function<Flag, Path> file =
                flag -> settings.path(flag).orElseThrow(() -> settings.wrong(flag, "https peer URLs need it"));
        return new Tls(
                file.apply(Flag.PEER_CERT_FILE), file.apply(Flag.PEER_KEY_FILE), file.apply(Flag.PEER_TRUSTED_CA_FILE));
    }
}
