package io.hedgerow.server.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which ports {@code serve} would open, and for whom. Nothing is started. */
class DoorsConfigTest {
    private static final Map<String, String> SHORTHANDS = Map.of(
            "CLIENT_TLS", "listen-client-urls=https://localhost:2379 cert-file=server.crt key-file=server.key",
            "CLIENT_CA", "trusted-ca-file=clients.ca",
            "PEER_TLS",
                    "listen-peer-urls=https://localhost:2380 peer-cert-file=peer.crt peer-key-file=peer.key"
                            + " peer-trusted-ca-file=peers.ca");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            name=default                                                      | 127.0.0.1:2385 plain
            initial-cluster=default=http://a:2380,b=http://b:2380             | 127.0.0.1:2385 plain
            initial-cluster=default=http://a:2380,b=http://a:2385             | none
            listen-peer-urls=http://localhost:12380                           | none
            listen-admin-addr=none                                            | none
            listen-admin-addr=[::1]:7                                         | [::1]:7 plain
            listen-admin-addr=http://0.0.0.0:7                                | 0.0.0.0:7 plain
            listen-admin-addr=0.0.0.0:7 listen-peer-urls=http://10.0.0.1:2380 | 0.0.0.0:7 plain
            CLIENT_TLS                                                        | 127.0.0.1:2385 plain
            CLIENT_TLS CLIENT_CA                                              | none
            CLIENT_TLS CLIENT_CA listen-admin-addr=127.0.0.1:7                | 127.0.0.1:7 clients.ca
            CLIENT_TLS CLIENT_CA PEER_TLS                                     | 127.0.0.1:2385 peers.ca
            PEER_TLS listen-admin-addr=0.0.0.0:7                              | 0.0.0.0:7 peers.ca
            """)
    void theAdminPortIsGuardedAsWellAsTheOthers(String flags, String expected) {
        assertThat(read(flags)
                        .peers()
                        .admin()
                        .map(port -> port.address() + " "
                                + (port.tls() == null ? "plain" : port.tls().trusted()))
                        .orElse("none"))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            listen-admin-addr=0.0.0.0:7                                | write http://0.0.0.0:7
            listen-admin-addr=https://a:7                              | expected HOST:PORT
            listen-admin-addr=http://a                                 | not of the form
            CLIENT_TLS CLIENT_CA listen-admin-addr=http://127.0.0.1:7  | clients need certificates
            PEER_TLS listen-admin-addr=http://127.0.0.1:7              | members need certificates
            PEER_TLS peer-client-cert-file=x                           | needs --peer-client-key-file
            peer-cert-allowed-cn=operator                              | needs https peer URLs
            CLIENT_TLS CLIENT_CA peer-cert-allowed-hostname=a          | needs https peer URLs
            """)
    void aSettingThatWouldLeaveADoorOpenIsRefused(String flags, String cause) {
        assertThatThrownBy(() -> read(flags))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(cause);
    }

    @Test
    void allowedNamesAreLists() {
        ServerConfig config = read("PEER_TLS peer-cert-allowed-cn=ann,bob peer-cert-allowed-hostname=ops.example");

        assertThat(config.peers().allowedCommonNames()).containsExactly("ann", "bob");
        assertThat(config.peers().allowedHosts()).containsExactly("ops.example");
        assertThat(config.peers().restrictsNames()).isTrue();
        assertThat(read("PEER_TLS").peers().restrictsNames()).isFalse();
    }

    @Test
    void aPeerPortThatUndoesClientsCertificatesIsPointedOut() {
        assertThat(read("CLIENT_TLS CLIENT_CA").notices().toString()).contains("use https peer URLs");
        assertThat(read("CLIENT_TLS CLIENT_CA PEER_TLS").notices()).isEmpty();
    }

    @Test
    void etcdsDefaultTokenIsTheSameAsNone() {
        assertThat(read("initial-cluster-token=etcd-cluster").peers().token()).isEmpty();
        assertThat(read("initial-cluster-token=staging").peers().token()).isEqualTo("staging");
        assertThat(read("initial-cluster-token=staging").notices()).isEmpty();
    }

    private static ServerConfig read(String flags) {
        Map<String, String> parsed = Stream.of(flags.split(" "))
                .flatMap(word -> Stream.of(SHORTHANDS.getOrDefault(word, word).split(" ")))
                .map(flag -> flag.split("=", 2))
                .collect(Collectors.toMap(flag -> flag[0], flag -> flag[1]));
        return ServerConfig.read(Settings.of(parsed, Map.of()));
    }
}
