package io.hedgerow.server.http;

import io.hedgerow.tls.CertificateNames;
import io.hedgerow.tls.Credentials;
import io.hedgerow.tls.Expiry;
import io.hedgerow.tls.Pem;
import io.hedgerow.tls.PemFiles;
import io.hedgerow.tls.Revocations;
import io.netty.channel.Channel;
import io.netty.handler.codec.http2.Http2SecurityUtil;
import io.netty.handler.ssl.ApplicationProtocolConfig;
import io.netty.handler.ssl.ApplicationProtocolNames;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import io.netty.handler.ssl.SupportedCipherSuiteFilter;
import java.io.IOException;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.function.Supplier;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/** TLS for a client port. The files are read again when they change, so certificates can be renewed while running. */
public final class ServerTls {
    private static final List<String> TLS_1_3_CIPHERS =
            List.of("TLS_AES_128_GCM_SHA256", "TLS_AES_256_GCM_SHA384", "TLS_CHACHA20_POLY1305_SHA256");

    /**
     * PEM files, and what to negotiate.
     *
     * @param trusted if not null, every client must show a certificate that one of these authorities signed
     * @param ciphers empty for the usual ones
     * @param revoked if not null, lists of the clients' certificates that are refused
     * @param allowedCommonNames unless both this and {@code allowedHosts} are empty, a client must have one of them
     */
    public record Settings(
            Path certificate,
            Path privateKey,
            @Nullable Path trusted,
            List<String> versions,
            List<String> ciphers,
            @Nullable Path revoked,
            List<String> allowedCommonNames,
            List<String> allowedHosts) {}

    private final PemFiles<SslContext> files;
    private final Supplier<Revocations> revocations;
    private final Settings settings;

    public ServerTls(Settings settings) throws IOException {
        List<Path> paths = new ArrayList<>(List.of(settings.certificate(), settings.privateKey()));
        Path trusted = settings.trusted();
        if (trusted != null) paths.add(trusted);
        this.settings = settings;
        files = new PemFiles<>(paths, read -> load(settings, read));
        revocations = Revocations.in(settings.revoked());
    }

    void secure(Channel channel) {
        channel.pipeline().addLast(files.current().newHandler(channel.alloc()));
        if (settings.trusted() != null) channel.pipeline().addLast(new ClientCheck(this::check));
    }

    private void check(SSLSession session) throws SSLException {
        X509Certificate shown = Expiry.requireCurrent(session);
        revocations.get().requireNoneIn(session);
        if (settings.allowedCommonNames().isEmpty() && settings.allowedHosts().isEmpty()) return;
        CertificateNames names = new CertificateNames(shown);
        if (!names.includeAny(settings.allowedCommonNames(), settings.allowedHosts())) {
            throw new SSLHandshakeException("the certificate (" + names + ") has no allowed name");
        }
    }

    private static SslContext load(Settings settings, List<Pem> files) throws IOException {
        Credentials own = Credentials.of(files.get(0), files.get(1));
        SslContextBuilder builder = SslContextBuilder.forServer(own.key(), own.chain())
                .sslProvider(SslProvider.JDK)
                .protocols(settings.versions())
                .applicationProtocolConfig(new ApplicationProtocolConfig(
                        ApplicationProtocolConfig.Protocol.ALPN,
                        ApplicationProtocolConfig.SelectorFailureBehavior.NO_ADVERTISE,
                        ApplicationProtocolConfig.SelectedListenerFailureBehavior.ACCEPT,
                        ApplicationProtocolNames.HTTP_2,
                        ApplicationProtocolNames.HTTP_1_1));
        // As in etcd, a list of ciphers restricts TLS 1.2 only.
        List<String> ciphers = new ArrayList<>(TLS_1_3_CIPHERS);
        ciphers.addAll(settings.ciphers().isEmpty() ? Http2SecurityUtil.CIPHERS : settings.ciphers());
        builder.ciphers(new LinkedHashSet<>(ciphers), SupportedCipherSuiteFilter.INSTANCE);
        if (settings.trusted() != null) {
            builder.trustManager(files.get(2).certificates()).clientAuth(ClientAuth.REQUIRE);
        }
        return builder.build();
    }
}
