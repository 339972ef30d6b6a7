package io.hedgerow.server.etcd;

import io.hedgerow.server.auth.AuthSettings;
import java.time.Duration;
import java.util.List;

/**
 * What the services need to know of a server's configuration.
 *
 * @param maxTxnOps the longest list in a transaction, less those of the transactions around it
 * @param progressInterval how long a watch that asked for progress notices may stay silent
 * @param peerScheme {@code http} or {@code https}, for spelling members' addresses as URLs
 */
public record ApiSettings(
        int maxRequestBytes,
        int maxTxnOps,
        Duration progressInterval,
        List<String> clientUrls,
        String peerScheme,
        AuthSettings auth) {}
