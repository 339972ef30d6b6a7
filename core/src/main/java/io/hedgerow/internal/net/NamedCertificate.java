package io.hedgerow.internal.net;

import io.hedgerow.internal.env.PeerCertificate;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import javax.naming.NamingException;
import javax.naming.directory.Attribute;
import javax.naming.ldap.LdapName;
import javax.naming.ldap.Rdn;
import org.jspecify.annotations.Nullable;

/**
 * Matches a certificate with hosts as the dialling end of TLS does (RFC 6125), for which the JDK has no public method.
 * No name is looked up: whoever controls a name service must not be able to widen what a certificate opens.
 */
final class NamedCertificate implements PeerCertificate {
    private static final int DNS_NAME = 2;
    private static final int IP_ADDRESS = 7;
    private static final int MAX_DESCRIPTION_CHARS = 200;

    private final String subject;
    private final @Nullable String commonName;
    private final List<String> dnsNames;
    private final List<String> ipAddresses;
    private final AllowedNames allowed;

    NamedCertificate(X509Certificate certificate, AllowedNames allowed) {
        this.allowed = allowed;
        subject = certificate.getSubjectX500Principal().getName();
        commonName = commonNameOf(subject);
        dnsNames = alternativeNames(certificate, DNS_NAME);
        ipAddresses = alternativeNames(certificate, IP_ADDRESS);
    }

    @Override
    public boolean namesHostOf(String address) {
        try {
            return names(Address.parse(address).host());
        } catch (IOException notAnAddress) {
            return false;
        }
    }

    @Override
    public boolean hasAllowedName() {
        return (commonName != null && allowed.commonNames().contains(commonName))
                || allowed.hosts().stream().anyMatch(this::names);
    }

    @Override
    public String describe() {
        List<String> hosts =
                Stream.concat(dnsNames.stream(), ipAddresses.stream()).toList();
        String text = (hosts.isEmpty() ? subject : subject + ", for " + String.join(", ", hosts))
                .replaceAll("\\p{Cntrl}", "?");
        return text.length() <= MAX_DESCRIPTION_CHARS ? text : text.substring(0, MAX_DESCRIPTION_CHARS) + "...";
    }

    private boolean names(String host) {
        byte[] number = NetUtil.createByteArrayFromIpAddressString(host);
        if (number != null) {
            return ipAddresses.stream()
                    .anyMatch(each -> Objects.deepEquals(number, NetUtil.createByteArrayFromIpAddressString(each)));
        }
        List<String> patterns = dnsNames.isEmpty() && commonName != null ? List.of(commonName) : dnsNames;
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
