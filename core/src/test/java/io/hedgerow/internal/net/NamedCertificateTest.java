package io.hedgerow.internal.net;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.netty.pkitesting.CertificateBuilder;
import java.nio.ByteBuffer;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NamedCertificateTest {
    private static final String ALTERNATIVE_NAMES = "2.5.29.17";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            CN=x               | a.example     |          | A.Example.:1        | true
            CN=x               | a.example     |          | b.a.example:1       | false
            CN=x               | *.example.org |          | a.example.org:1     | true
            CN=x               | *.example.org |          | b.a.example.org:1   | false
            CN=x               | *.example.org |          | example.org:1       | false
            CN=x               | *.example.org |          | an-example.org:1    | false
            CN=a.example       |               |          | a.example:1         | true
            CN=a.example       | b.example     |          | a.example:1         | false
            O=a.example        |               |          | a.example:1         | false
            CN=x,CN=a.example  |               |          | a.example:1         | false
            CN=x               |               | 10.0.0.1 | 10.0.0.1:1          | true
            CN=x               |               | 10.0.0.1 | 10.0.0.10:1         | false
            CN=10.0.0.1        |               |          | 10.0.0.1:1          | false
            CN=x               | *.0.0.1       |          | 10.0.0.1:1          | false
            CN=x               |               | ::1      | [0:0:0:0:0:0:0:1]:1 | true
            CN=x               | localhost     |          | 127.0.0.1:1         | false
            CN=x               | a.example     |          | a.example           | false
            """)
    void namesAHostAsADiallerWouldJudge(String subject, String dns, String ip, String address, boolean named)
            throws Exception {
        assertThat(issue(subject, dns, ip, AllowedNames.NONE).namesHostOf(address))
                .isEqualTo(named);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            CN=Ann Lee,O=x    | b.example   | true
            CN=Ann Lee+OU=ops |             | true
            CN=ann lee        |             | false
            O=Ann Lee         |             | false
            O=x\\,CN=Ann Lee  |             | false
            CN=x              | ops.example | true
            CN=ops.example    | b.example   | false
            CN=ops.example    |             | false
            """)
    void anAllowedNameIsTheExactCommonNameOrAHost(String subject, String dns, boolean allowed) throws Exception {
        AllowedNames names = new AllowedNames(Set.of("Ann Lee"), Set.of("ops.example"), false);

        assertThat(issue(subject, dns, null, names).hasAllowedName()).isEqualTo(allowed);
    }

    @Test
    void itsDescriptionFitsOnALineOfTheLog() throws Exception {
        String description = issue("CN=one\ntwo" + "x".repeat(1000), null, null, AllowedNames.NONE)
                .describe();

        assertThat(description).startsWith("CN=one").hasLineCount(1).hasSizeLessThan(250);
    }

    @Test
    void anAllowedHostHasNoPort() {
        assertThat(Address.checkHost("[::1]")).isEqualTo("::1");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Address.checkHost("ops.example:2380"))
                .withMessageContaining("no port");
    }

    /** The builder's own method takes no wildcard. */
    private static byte[] dnsNameInDer(String name) {
        byte[] header = {0x30, (byte) (name.length() + 2), (byte) 0x82, (byte) name.length()};
        return ByteBuffer.allocate(header.length + name.length())
                .put(header)
                .put(name.getBytes(US_ASCII))
                .array();
    }

    private static NamedCertificate issue(String subject, String dns, String ip, AllowedNames allowed)
            throws Exception {
        CertificateBuilder request = new CertificateBuilder().subject(subject);
        if (dns != null) request.addExtensionOctetString(ALTERNATIVE_NAMES, false, dnsNameInDer(dns));
        if (ip != null) request.addSanIpAddress(ip);
        return new NamedCertificate(new TestAuthority("ours").issue(request).getCertificate(), allowed);
    }
}
