package io.hedgerow.server.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServerConfigTest {
    private static final String FILE = """
            # As a user might adapt etcd's sample.
            name: no
            data-dir:
            snapshot-count: 10000
            quota-backend-bytes: 0
            proxy: 'off'
            force-new-cluster: False
            initial-cluster: no=https://one:2380, b=https://two:2380
            auto-compaction-retention: "1"
            watch-progress-notify-interval: 5000000000
            log-outputs: [stderr]
            client-transport-security:
              cert-file:
              auto-tls: no
            peer-transport-security:
              cert-file: zertifikat.pem
              key-file: key.pem
              client-cert-auth: true
              trusted-ca-file: ca.pem
              allowed-cn:
            """;

    @TempDir
    Path dir;

    @Test
    void needsNoSettingAndStaysOnLoopback() {
        ServerConfig config = read("", Map.of());
        assertThat(config.clients().listen()).hasToString("[http://localhost:2379]");
        assertThat(config.peers().members()).isEqualTo(Map.of("default", "localhost:2380"));
        assertThat(config.notices()).isEmpty();
    }

    @Test
    void flagsOverrideVariablesAndTuningGetsANotice() {
        ServerConfig config = read(
                "name=flag heartbeat-interval=50 election-timeout=1m1.5s experimental-watch-progress-notify-interval=5s listen-client-urls=http://0.0.0.0:2379",
                Map.of("ETCD_NAME", "variable", "ETCD_DATA_DIR", "d", "ETCD_SERVICE_HOST", "x", "ETCDCTL_API", "3"));
        assertThat(config.name()).isEqualTo("flag");
        assertThat(config.dataDir()).hasToString("d");
        assertThat(config.electionTimeout()).contains(Duration.ofMillis(61_500));
        assertThat(config.api().progressInterval()).hasSeconds(5);
        assertThat(config.notices()).hasSize(4);
        assertThat(config.notices().toString())
                .contains("--heartbeat-interval", "overrides ETCD_NAME", "ETCD_SERVICE_HOST", "has no TLS");
    }

    @ParameterizedTest
    @CsvSource({"UTF-8, false", "UTF-8, true", "UTF-16LE, true", "UTF-16BE, true"})
    void readsTheFileHoweverItWasSaved(Charset charset, boolean fromWindows) throws IOException {
        Path file = Files.writeString(
                dir.resolve("etcd.yml"), fromWindows ? "\ufeff" + FILE.replace("\n", "\r\n") : FILE, charset);
        ServerConfig config = read("", Map.of("ETCD_CONFIG_FILE", file.toString()));
        assertThat(config.dataDir()).hasToString("no.hedgerow");
        assertThat(config.peers().members()).isEqualTo(Map.of("no", "one:2380", "b", "two:2380"));
        assertThat(config.peers().tls().certificate()).hasToString("zertifikat.pem");
        assertThat(config.keepHistoryFor()).hasHours(1);
        assertThat(config.api().progressInterval()).hasSeconds(5);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "nmae: a|nmae in",
                "name: a\\nname: b|line 2: name is set twice",
                "- a|line 1: expected lines",
                "name: [a|as YAML",
                "client-transport-security:\\n  allowed-cn: x|needs --trusted-ca-file",
                "peer-transport-security:\\n  allowed-cn: x|needs https peer URLs",
                "name: &x [*x]|expected a value"
            })
    void namesTheFaultInAFile(String text, String cause) throws IOException {
        Path file = Files.writeString(dir.resolve("etcd.yml"), text.replace("\\n", "\n"));
        assertThatThrownBy(() -> read("", Map.of("ETCD_CONFIG_FILE", file.toString())))
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll(cause, "etcd.yml");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "client-crl-file=x|needs --trusted-ca-file",
                "client-cert-allowed-hostname=x|needs --trusted-ca-file",
                "peer-crl-file=x|needs https peer URLs",
                "ca-file=x|use --trusted-ca-file",
                "discovery-srv=example.org|name the members",
                "listen-client-urls=unix://etcd.sock:0|Unix sockets",
                "listen-client-urls=http://a:65536|http://HOST:PORT",
                "listen-client-urls=http://a:1,https://a:1|cannot share a:1",
                "max-request-bytes=-1|from 0",
                "max-txn-ops=1e999999999|whole number",
                "cipher-suites=TLS_RSA_WITH_RC4_128_SHA|disabled all",
                "auto-tls=true|not generated",
                "auth-token=jwt|sign-method must be",
                "client-cert-auth=true|needs --trusted-ca-file",
                "trusted-ca-file=x|needs an https URL",
                "peer-client-cert-auth=true|needs https peer URLs",
                "listen-client-urls=https://localhost:1|--cert-file",
                "listen-client-urls=localhost:2379|http://HOST:PORT",
                "initial-cluster=a=http://x:1|--name is 'default'",
                "initial-cluster=default=http://x:1,b=https://y:1|mix http and https",
                "election-timeout=soon|expected a time",
                "quota-backend-bytes=8GB|whole number",
                "cipher-suites=ROT13|does not offer ROT13"
            })
    void namesTheFaultInAFlag(String flag, String cause) {
        assertThatThrownBy(() -> read(flag, Map.of()))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(cause);
    }

    @ParameterizedTest
    @CsvSource({
        "-1, 9223372036854775807",
        "9223372036854775807, 9223372036854775807",
        "8.589934592e+09, 8589934592",
        "0x100, 256",
        "1_000, 1000"
    })
    void readsANumberAsGoDoes(String written, long quota) {
        assertThat(read("quota-backend-bytes=" + written, Map.of()).quota()).isEqualTo(quota);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            max-request-bytes=33554432                                 | so it is 10485760
            max-txn-ops=4294967296                                     | so it is 2147483647
            watch-progress-notify-interval=.01s                        | so it is 100ms
            auto-compaction-mode=revision auto-compaction-retention=5m | 300000000000 revisions
            initial-cluster=default=http://x:1,default=http://y:1      | only at http://x:1
            experimental-distributed-tracing-address=localhost:4317    | is ignored
            auto-tls=true cert-file=c key-file=k listen-client-urls=https://x:1 | since there is --cert-file
            """)
    void whatEtcdTakesAndCannotBeDoneAsAskedGetsANotice(String flags, String notice) {
        assertThat(read(flags, Map.of()).notices()).singleElement().asString().contains(notice);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            listen-peer-urls=http://127.0.0.1:1,http://10.0.0.1:1                                | 10.0.0.1:1
            listen-peer-urls=http://a:1,http://b:1 initial-advertise-peer-urls=http://b:1        | b:1
            initial-advertise-peer-urls=http://a:1,http://b:1 initial-cluster=default=http://b:1 | b:1
            initial-cluster=default=HTTP://stack_etcd_1:1/                                       | stack_etcd_1:1
            initial-cluster=default=http://[::1]:1                                               | [::1]:1
            """)
    void advertisesThePeerUrlThatOthersCanDial(String flags, String address) {
        assertThat(read(flags, Map.of()).peers().advertise().address()).isEqualTo(address);
    }

    @Test
    void namesWhyTheFileGivesNothing() throws IOException {
        Path file = Files.createFile(dir.resolve("file"));

        assertThatThrownBy(() -> read("", Map.of("ETCD_CONFIG_FILE", dir.toString())))
                .hasMessageEndingWith("is a directory");
        assertThatThrownBy(() -> read("", Map.of("ETCD_CONFIG_FILE", file + "/etcd.yml")))
                .hasMessageEndingWith("etcd.yml: Not a directory");
        assertThat(read("", Map.of("ETCD_CONFIG_FILE", file.toString())).notices())
                .singleElement()
                .asString()
                .endsWith("holds no setting");
    }

    private static ServerConfig read(String flags, Map<String, String> environment) {
        Map<String, String> parsed = Stream.of(flags.split(" "))
                .filter(flag -> !flag.isEmpty())
                .map(flag -> flag.split("=", 2))
                .collect(Collectors.toMap(flag -> flag[0], flag -> flag[1]));
        return ServerConfig.read(Settings.of(parsed, environment));
    }

    @ParameterizedTest
    @CsvSource({"0, 2147483648, 600000", "1, 1, 1", "750000, 750000, 750000", "750001, 750001, 600000"})
    void theQuotaIgnoresTheHeapOnlyOnceNoMemberKeepsTheStoreThere(String asked, long quota, long atLevelOne) {
        ServerConfig config = ServerConfig.read(Settings.of(Map.of("quota-backend-bytes", asked), Map.of()), 1_000_000);
        assertThat(config.quota()).isEqualTo(quota);
        assertThat(config.quotaAtLevelOne()).isEqualTo(atLevelOne);
    }
}
