package io.hedgerow.server.config;

import io.hedgerow.server.http.ServerTls;
import java.nio.file.Path;
import java.security.NoSuchAlgorithmException;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** Where and how a member serves clients. */
public record ClientConfig(List<Url> listen, List<Url> advertise, List<Url> metrics, ServerTls.@Nullable Settings tls) {
    private static final Url DEFAULT_URL = new Url(false, "localhost", 2379);

    static ClientConfig read(Settings settings, boolean peersUseTls) {
        List<Url> listen = orElse(settings.urls(Flag.LISTEN_CLIENT_URLS), List.of(DEFAULT_URL));
        List<Url> metrics = settings.urls(Flag.LISTEN_METRICS_URLS);
        for (Url url : listen) {
            if (!url.tls() && !url.isLoopback()) {
                settings.notice(url + " has no TLS: whoever can reach it can read and change every key");
            }
        }
        List<String> versions = versions(settings);
        List<String> ciphers = ciphers(settings);
        if (peersUseTls && (versions.size() == 1 || !ciphers.isEmpty())) {
            settings.notice(
                    "TLS versions and ciphers are set for clients only: members agree on TLS 1.3 among themselves");
        }

        boolean secure = Stream.concat(listen.stream(), metrics.stream()).anyMatch(Url::tls);
        if (settings.isOn(Flag.CLIENT_CERT_AUTH)
                && settings.text(Flag.TRUSTED_CA_FILE).isEmpty()) {
            throw settings.wrong(Flag.CLIENT_CERT_AUTH, "it needs " + Flag.TRUSTED_CA_FILE);
        }
        for (Flag flag : List.of(Flag.CERT_FILE, Flag.KEY_FILE, Flag.TRUSTED_CA_FILE)) {
            if (!secure && settings.text(flag).isPresent())
                throw settings.wrong(flag, "it needs an https URL in " + Flag.LISTEN_CLIENT_URLS);
        }
        Function<Flag, Path> file =
                flag -> settings.path(flag).orElseThrow(() -> settings.wrong(flag, "https client URLs need it"));
        ServerTls.Settings tls = !secure
                ? null
                : new ServerTls.Settings(
                        file.apply(Flag.CERT_FILE),
                        file.apply(Flag.KEY_FILE),
                        settings.path(Flag.TRUSTED_CA_FILE).orElse(null),
                        versions,
                        ciphers);
        return new ClientConfig(listen, orElse(settings.urls(Flag.ADVERTISE_CLIENT_URLS), listen), metrics, tls);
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

    private static List<String> ciphers(Settings settings) {
        // Go also knows these two by names without their hash.
        List<String> ciphers = settings.list(Flag.CIPHER_SUITES).stream()
                .map(name -> name.endsWith("_POLY1305") ? name + "_SHA256" : name)
                .toList();
        for (String cipher : ciphers) {
            if (!supportedCiphers().contains(cipher))
                throw settings.wrong(Flag.CIPHER_SUITES, "this JDK does not offer " + cipher);
        }
        return ciphers;
    }

    private static List<String> supportedCiphers() {
        try {
            return List.of(SSLContext.getDefault().getSupportedSSLParameters().getCipherSuites());
        } catch (NoSuchAlgorithmException impossible) {
            throw new IllegalStateException("every JDK has TLS", impossible);
        }
    }

    private static List<Url> orElse(List<Url> urls, List<Url> fallback) {
        return urls.isEmpty() ? fallback : urls;
    }
}
