package io.hedgerow.server.http;

import io.hedgerow.tls.Pem;
import io.hedgerow.tls.PemFiles;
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
     */
    public record Settings(
            Path certificate, Path privateKey, @Nullable Path trusted, List<String> versions, List<String> ciphers) {}

    private final PemFiles<SslContext> files;
    private final boolean checksClients;

    public ServerTls(Settings settings) throws IOException {
        List<Path> paths = new ArrayList<>(List.of(settings.certificate(), settings.privateKey()));
        Path trusted = settings.trusted();
        if (trusted != null) paths.add(trusted);
        checksClients = trusted != null;
        files = new PemFiles<>(paths, read -> load(settings, read));
    }

    void secure(Channel channel) {
        channel.pipeline().addLast(files.current().newHandler(channel.alloc()));
        if (checksClients) channel.pipeline().addLast(new ExpiryCheck());
    }

    private static SslContext load(Settings settings, List<Pem> files) throws IOException {
        List<X509Certificate> chain = files.get(0).certificates();
        SslContextBuilder builder = SslContextBuilder.forServer(files.get(1).keyOf(chain.get(0)), chain)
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
