package io.hedgerow.server;

import io.hedgerow.Hedgerow;
import io.hedgerow.NodeBuilder;
import io.hedgerow.server.config.PeerConfig;
import io.hedgerow.server.config.ServerConfig;

/** Tells a node's builder who it is and how it meets the other members. */
final class PeerSetup {
    private PeerSetup() {}

    /** @throws IllegalArgumentException if the builder refuses a setting */
    static NodeBuilder builderFor(ServerConfig config) {
        PeerConfig peers = config.peers();
        NodeBuilder builder = Hedgerow.node(config.name())
                .dataDir(config.dataDir())
                .clusterToken(peers.token())
                .listen(peers.listen().address())
                .advertise(peers.advertise().address());
        peers.alsoListen().forEach(url -> builder.alsoListen(url.address()));
        if (!peers.zone().isEmpty()) builder.zone(peers.zone());
        // An http URL asks for plaintext, and AdminConfig has made sure that the admin port's was asked for too.
        if (peers.tls() == null) builder.allowPlaintext();
        else builder.tls(peers.tls());
        peers.allowedCommonNames().forEach(builder::allowCertificateName);
        peers.allowedHosts().forEach(builder::allowCertificateHost);
        if (peers.restrictsNames()) builder.requireAllowedCertificates();
        return peers.joining() ? builder.join(peers.members()) : builder.founders(peers.members());
    }
}
