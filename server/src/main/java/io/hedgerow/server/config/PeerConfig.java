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
 * @param admin the host and port for {@code hedgerow status} and {@code admin}, guarded as the peer port is
 */
public record PeerConfig(
        Map<String, String> members,
        boolean joining,
        Url listen,
        Url advertise,
        Optional<String> admin,
        @Nullable Tls tls) {
    private static final Url DEFAULT_URL = new Url(false, "localhost", 2380);
    private static final String DEFAULT_ADMIN = "127.0.0.1:2385";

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
        Optional<String> admin = admin(settings, alone && bound.port() == DEFAULT_URL.port());
        return new PeerConfig(members, joining, bound, advertise, admin, tls(settings, secure));
    }

    private static Optional<String> admin(Settings settings, boolean byDefault) {
        String address = settings.text(Flag.LISTEN_ADMIN_ADDR).orElse(byDefault ? DEFAULT_ADMIN : "none");
        if (address.equalsIgnoreCase("none")) return Optional.empty();
        if (!address.matches("[^/\\s]+:[0-9]{1,5}")) {
            throw settings.wrong(Flag.LISTEN_ADMIN_ADDR, "expected HOST:PORT, with no scheme, or none");
        }
        return Optional.of(address);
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
