package io.hedgerow.server.http;

import io.hedgerow.internal.net.Pem;
import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.codec.http2.Http2SecurityUtil;
import io.netty.handler.ssl.ApplicationProtocolConfig;
import io.netty.handler.ssl.ApplicationProtocolNames;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SupportedCipherSuiteFilter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** TLS for a client port. The files are read again when they change, so certificates can be renewed while running. */
public final class ServerTls {
    private static final Logger LOG = LoggerFactory.getLogger(ServerTls.class);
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

    private final Settings settings;
    private List<FileTime> loadedAt;
    private SslContext context;

    public ServerTls(Settings settings) throws IOException {
        this.settings = settings;
        loadedAt = modificationTimes(settings);
        context = load(settings);
    }

    synchronized SslHandler newHandler(ByteBufAllocator allocator) {
        try {
            List<FileTime> now = modificationTimes(settings);
            if (!now.equals(loadedAt)) {
                loadedAt = now;
                context = load(settings);
            }
        } catch (IOException halfRenewed) {
            LOG.warn("Keeping the old client certificate: {}", halfRenewed.getMessage());
        }
        return context.newHandler(allocator);
    }

    private static List<FileTime> modificationTimes(Settings settings) throws IOException {
        List<FileTime> times = new ArrayList<>();
        for (Path file : Arrays.asList(settings.certificate(), settings.privateKey(), settings.trusted())) {
            if (file == null) continue;
            if (!Files.isReadable(file)) throw new IOException("cannot read the TLS file " + file);
            times.add(Files.getLastModifiedTime(file));
        }
        return times;
    }

    private static SslContext load(Settings settings) throws IOException {
        List<X509Certificate> chain = Pem.read(settings.certificate()).certificates();
        SslContextBuilder builder = SslContextBuilder.forServer(
                        Pem.read(settings.privateKey()).keyOf(chain.get(0)), chain)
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
        Path trusted = settings.trusted();
        if (trusted != null)
            builder.trustManager(Pem.read(trusted).certificates()).clientAuth(ClientAuth.REQUIRE);
        return builder.build();
    }
}
