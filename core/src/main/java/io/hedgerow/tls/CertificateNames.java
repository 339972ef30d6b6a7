package io.hedgerow.tls;

import io.netty.util.NetUtil;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import javax.naming.NamingException;
import javax.naming.directory.Attribute;
import javax.naming.ldap.LdapName;
import javax.naming.ldap.Rdn;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/**
 * Matches a certificate with hosts as the dialling end of TLS does (RFC 6125), for which the JDK has no public method.
 * No name is looked up: whoever controls a name service must not be able to widen what a certificate opens.
 */
public final class CertificateNames {
    private static final int DNS_NAME = 2;
    private static final int IP_ADDRESS = 7;
    private static final int MAX_DESCRIPTION_CHARS = 200;

    private final String subject;
    private final @Nullable String commonName;
    private final List<String> dnsNames;
    private final List<String> ipAddresses;

    public CertificateNames(X509Certificate certificate) {
        subject = certificate.getSubjectX500Principal().getName();
        commonName = commonNameOf(subject);
        dnsNames = alternativeNames(certificate, DNS_NAME);
        ipAddresses = alternativeNames(certificate, IP_ADDRESS);
    }

    /** Whether the JDK would refuse every certificate for this host, so that {@link #areShownIn} must judge instead. */
    public static boolean isBeyondTheJdk(String host) {
        return host.contains("_");
    }

    /** Whether the other end of a session showed a certificate that names this host. */
    public static boolean areShownIn(String host, SSLSession session) {
        try {
            return new CertificateNames((X509Certificate) session.getPeerCertificates()[0]).nameHost(host);
        } catch (SSLPeerUnverifiedException none) {
            return false;
        }
    }

    /** The subject's common name or, of several, the last. */
    public Optional<String> commonName() {
        return Optional.ofNullable(commonName);
    }

    /** Whether a dialler would take it for this host's. The common name counts if there is no alternative DNS name. */
    public boolean nameHost(String host) {
        return cover(dnsNames.isEmpty() && commonName != null ? List.of(commonName) : dnsNames, host);
    }

    /** Whether it has exactly one of these common names, or an alternative name that covers one of these hosts. */
    public boolean includeAny(Collection<String> commonNames, Collection<String> hosts) {
        return (commonName != null && commonNames.contains(commonName))
                || hosts.stream().anyMatch(host -> cover(dnsNames, host));
    }

    /** The subject and the hosts, on one line of bounded length. */
    @Override
    public String toString() {
        List<String> hosts =
                Stream.concat(dnsNames.stream(), ipAddresses.stream()).toList();
        String text = (hosts.isEmpty() ? subject : subject + ", for " + String.join(", ", hosts))
                .replaceAll("\\p{Cntrl}", "?");
        return text.length() <= MAX_DESCRIPTION_CHARS ? text : text.substring(0, MAX_DESCRIPTION_CHARS) + "...";
    }

    private boolean cover(List<String> patterns, String host) {
        byte[] number = NetUtil.createByteArrayFromIpAddressString(host);
        if (number != null) {
            return ipAddresses.stream()
                    .anyMatch(each -> Objects.deepEquals(number, NetUtil.createByteArrayFromIpAddressString(each)));
        }
        return patterns.stream().anyMatch(pattern -> covers(canonical(pattern), canonical(host)));
    }

    /** A star stands for the whole first label, and for nothing more. */
    private static boolean covers(String pattern, String host) {
        if (!pattern.startsWith("*.")) return pattern.equals(host);
        int firstDot = host.indexOf('.');
        return firstDot > 0 && host.substring(firstDot).equals(pattern.substring(1));
    }

    private static String canonical(String name) {
        return (name.endsWith(".") ? name.substring(0, name.length() - 1) : name).toLowerCase(Locale.ROOT);
    }

    /** The most specific one, if there are several. */
    private static @Nullable String commonNameOf(String subject) {
        try {
            String found = null;
            for (Rdn part : new LdapName(subject).getRdns()) {
                Attribute name = part.toAttributes().get("CN");
                if (name != null && name.get() instanceof String text) found = text;
            }
            return found;
        } catch (NamingException unreadable) {
            return null;
        }
    }

    private static List<String> alternativeNames(X509Certificate certificate, int kind) {
        List<String> names = new ArrayList<>();
        try {
            Collection<List<?>> all = certificate.getSubjectAlternativeNames();
            for (List<?> entry : all == null ? List.<List<?>>of() : all) {
                if (entry.get(0).equals(kind) && entry.get(1) instanceof String name) names.add(name);
            }
            return names;
        } catch (CertificateParsingException unreadable) {
            return List.of();
        }
    }
}
