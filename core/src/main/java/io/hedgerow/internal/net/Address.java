package io.hedgerow.internal.net;

import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A host, by name or number, and a port. */
public record Address(String host, int port) {
    private static final Pattern FORM = Pattern.compile("(?:\\[([^\\]\\s]+)]|([^:/\\[\\]\\s]+)):(\\d{1,5})");

    /**
     * Reads {@code host:port}, with an IPv6 host in brackets.
     *
     * @throws IOException saying what is wrong with it
     */
    public static Address parse(String text) throws IOException {
        Matcher parts = FORM.matcher(text.strip());
        if (!parts.matches()) {
            String hint = text.contains("://") ? ", with no scheme" : ", such as 10.0.0.1:7000 or [::1]:7000";
            throw new IOException("'" + text + "' is not an address: write host:port" + hint);
        }
        int port = Integer.parseInt(parts.group(3));
        if (port > 65_535) throw new IOException("'" + text + "' is not an address: ports end at 65535");
        return new Address(parts.group(1) != null ? parts.group(1) : parts.group(2), port);
    }

    /** Returns a host's name or number, without an IPv6 address's brackets. */
    public static String checkHost(String text) {
        String host = text.startsWith("[") && text.endsWith("]") ? text.substring(1, text.length() - 1) : text;
        if (NetUtil.isValidIpV6Address(host) || host.matches("[^:/\\[\\]\\s]+")) return host;
        throw new IllegalArgumentException("'" + text + "' is not a host: write a name or an IP address, with no port");
    }

    /** Whether it stands for all of a machine's addresses, and so cannot be dialled. */
    public boolean isWildcard() {
        byte[] bytes = NetUtil.createByteArrayFromIpAddressString(host);
        return bytes != null && Arrays.equals(bytes, new byte[bytes.length]);
    }

    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }

    /** Whether {@link #resolve} needs no name service, and so cannot block. */
    boolean isNumeric() {
        return NetUtil.isValidIpV4Address(host) || NetUtil.isValidIpV6Address(host);
    }

    List<InetSocketAddress> resolve() throws IOException {
        try {
            return Stream.of(InetAddress.getAllByName(host))
                    .map(found -> new InetSocketAddress(found, port))
                    .toList();
        } catch (UnknownHostException e) {
            throw new IOException("the host name '" + host + "' is unknown", e);
        }
    }
}
