package io.hedgerow.server.config;

import io.hedgerow.server.http.ServerTls;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where and how a member serves clients.
 *
 * @param listen where gRPC is served
 * @param http where the gateway and the pages are; usually the same
 * @param allowedHosts by which those may be asked for without TLS; empty for any
 */
public record ClientConfig(
        List<Url> listen,
        List<Url> http,
        List<Url> advertise,
        List<Url> metrics,
        List<String> allowedHosts,
        ServerTls.@Nullable Settings tls) {
    private static final Url DEFAULT_URL = new Url(false, "localhost", 2379);

    static ClientConfig read(Settings settings, boolean peersUseTls) {
        List<Url> listen = orElse(settings.urls(Flag.LISTEN_CLIENT_URLS), List.of(DEFAULT_URL));
        List<Url> http = orElse(settings.urls(Flag.LISTEN_CLIENT_HTTP_URLS), listen);
        List<Url> metrics = settings.urls(Flag.LISTEN_METRICS_URLS);
        List<Url> doors = union(listen, http);
        for (Url url : doors) {
            if (!url.tls() && !url.isLoopback()) {
                settings.notice(url + " has no TLS: whoever can reach it can read and change every key");
            }
            if (url.tls() && doors.contains(new Url(false, url.host(), url.port()))) {
                throw settings.wrong(Flag.LISTEN_CLIENT_URLS, "http and https cannot share " + url.address());
            }
        }
        List<String> hosts = settings.list(Flag.HOST_WHITELIST);
        return new ClientConfig(
                listen,
                http,
                orElse(settings.urls(Flag.ADVERTISE_CLIENT_URLS), listen),
                metrics,
                hosts.contains("*") ? List.of() : hosts,
                tls(settings, union(doors, metrics).stream().anyMatch(Url::tls), peersUseTls));
    }

    /** Where gRPC or the gateway is served. */
    public List<Url> allListening() {
        return union(listen, http);
    }

    /** Whether a request without TLS may have this {@code Host} header. */
    public boolean answersTo(String authority) {
        if (allowedHosts.isEmpty()) return true;
        String host = authority.replaceFirst(":[0-9]+$", "").replaceAll("^\\[|]$", "");
        return allowedHosts.stream().anyMatch(host::equalsIgnoreCase);
    }

    private static ServerTls.@Nullable Settings tls(Settings settings, boolean secure, boolean peersUseTls) {
        List<String> versions = versions(settings);
        List<String> ciphers = CipherSuites.read(settings);
        if (peersUseTls && (versions.size() == 1 || !ciphers.isEmpty())) {
            settings.notice(
                    "TLS versions and ciphers are set for clients only: members agree on TLS 1.3 among themselves");
        }
        if (settings.text(Flag.TRUSTED_CA_FILE).isEmpty()) {
            String need = Flag.TRUSTED_CA_FILE.toString();
            if (settings.isOn(Flag.CLIENT_CERT_AUTH)) settings.refuseAny(need, Flag.CLIENT_CERT_AUTH);
            settings.refuseAny(
                    need, Flag.CLIENT_CRL_FILE, Flag.CLIENT_CERT_ALLOWED_CN, Flag.CLIENT_CERT_ALLOWED_HOSTNAME);
        }
        if (!secure) {
            settings.refuseAny(
                    "an https URL in " + Flag.LISTEN_CLIENT_URLS, Flag.CERT_FILE, Flag.KEY_FILE, Flag.TRUSTED_CA_FILE);
            return null;
        }
        Function<Flag, Path> file =
                flag -> settings.path(flag).orElseThrow(() -> settings.wrong(flag, "https client URLs need it"));
        return new ServerTls.Settings(
                file.apply(Flag.CERT_FILE),
                file.apply(Flag.KEY_FILE),
                settings.path(Flag.TRUSTED_CA_FILE).orElse(null),
                versions,
                ciphers,
                settings.path(Flag.CLIENT_CRL_FILE).orElse(null),
                settings.list(Flag.CLIENT_CERT_ALLOWED_CN),
                settings.list(Flag.CLIENT_CERT_ALLOWED_HOSTNAME));
    }

    private static List<String> versions(Settings settings) {
        String min = settings.choice(Flag.TLS_MIN_VERSION, "TLS1.2", "TLS1.3");
        String max = settings.choice(Flag.TLS_MAX_VERSION, "TLS1.3", "TLS1.2");
        if (min.compareTo(max) > 0) throw settings.wrong(Flag.TLS_MIN_VERSION, "it is above " + Flag.TLS_MAX_VERSION);
        return Stream.of(min, max)
                .distinct()
                .map(version -> version.replace("TLS", "TLSv"))
                .toList();
    }

    private static List<Url> union(List<Url> some, List<Url> others) {
        return Stream.concat(some.stream(), others.stream()).distinct().toList();
    }

    private static List<Url> orElse(List<Url> urls, List<Url> fallback) {
        return urls.isEmpty() ? fallback : urls;
    }
}
