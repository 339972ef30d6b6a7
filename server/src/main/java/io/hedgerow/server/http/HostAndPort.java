package io.hedgerow.server.http;

import java.net.URI;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where a URL leads. {@link URI#getHost} finds no host in names that containers often have, such as {@code stack_etcd_1}.
 *
 * @param host with its brackets, if it is an IPv6 address
 * @param port -1 if the URL has none
 */
public record HostAndPort(String host, int port) {
    private static final Pattern FORM = Pattern.compile("(\\[[^\\]]+]|[\\w.-]+)(?::([0-9]{1,5}))?");
    private static final int LAST_PORT = 0xffff;

    /** Empty if the URL has no host, or a port that cannot be. */
    public static Optional<HostAndPort> of(URI url) {
        String authority = url.getRawAuthority();
        if (authority == null) return Optional.empty();
        Matcher parts = FORM.matcher(authority.substring(authority.lastIndexOf('@') + 1));
        if (!parts.matches()) return Optional.empty();
        int port = parts.group(2) == null ? -1 : Integer.parseInt(parts.group(2));
        return port > LAST_PORT ? Optional.empty() : Optional.of(new HostAndPort(parts.group(1), port));
    }
}
