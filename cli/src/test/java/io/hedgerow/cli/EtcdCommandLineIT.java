package io.hedgerow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.cli.process.Jar;
import io.hedgerow.cli.process.Loopback;
import io.hedgerow.testing.Program;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Two members with TLS, on a command line that was written for etcd and has much in it that is unusual. */
@EnabledOnOs(value = OS.LINUX, disabledReason = "it needs several loopback addresses")
class EtcdCommandLineIT {
    private static final Loopback LOOPBACK = new Loopback();
    private static final String TLS = " --cacert=ca.crt --cert=member.crt --key=member.key";
    private static final List<Program> MEMBERS = new ArrayList<>();

    @TempDir
    static Path dir;

    private static List<String> jvm;

    @BeforeAll
    static void start() throws IOException {
        String first = LOOPBACK.address(1);
        Map<String, String> names =
                Map.of("stack_etcd_1", first, "stack_etcd_2", LOOPBACK.address(2), "stack_other_1", first);
        jvm = List.of("-XX:TieredStopAtLevel=1", "-Xmx512m", Loopback.resolving(dir, names));
        String request = "req -x509 -days 2 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256";
        openssl(request + " -subj /CN=ca -keyout ca.key -out ca.crt").awaitSuccess();
        openssl(request + " -subj /CN=member -keyout member.key -out member.crt -CA ca.crt -CAkey ca.key"
                        + " -addext subjectAltName=DNS:stack_etcd_1,DNS:stack_etcd_2,IP:" + first)
                .awaitSuccess();
        Path ofK3s = Files.createDirectory(dir.resolve("m1"));
        Files.writeString(ofK3s.resolve("config"), "snapshot-count: 10000\nsocket-options:\n  reuse-port: true\n");
        Files.writeString(ofK3s.resolve("name"), "m1");

        MEMBERS.add(serve(1, " -config-file m1/config"));
        MEMBERS.add(serve(2, ""));
        MEMBERS.forEach(member -> member.awaitText("serves clients"));
    }

    @AfterAll
    static void stop() {
        MEMBERS.forEach(Program::close);
    }

    @Test
    void aHostWithAnUnderscoreIsAnEndpointIfTheCertificateNamesIt() {
        hedgerow("put k v --endpoints=https://stack_etcd_2:2379" + TLS).awaitSuccess();
        assertThat(etcdctl("get k")).isEqualTo("k\nv\n");

        Program gateway = hedgerow("get k --endpoints=https://stack_other_1:2379" + TLS);
        Program admin = hedgerow("admin members --timeout=2 --endpoints=stack_other_1:2385" + TLS);
        assertThat(gateway.awaitExit()).isEqualTo(1);
        assertThat(gateway.errors()).contains("hostname wrong");
        assertThat(admin.awaitExit()).isEqualTo(1);
        assertThat(admin.errors()).contains("does not name stack_other_1");
    }

    /** Go's clients send the name that they dialled, where Java's leave such a name out. */
    @Test
    void aClientMayAskForSuchAHostByName() throws IOException {
        Program client = openssl("s_client -servername stack_etcd_1 -CAfile ca.crt -cert member.crt -key member.key"
                + " -quiet -connect " + LOOPBACK.address(1) + ":2379");
        client.feed("GET /version HTTP/1.0\r\n\r\n".getBytes(StandardCharsets.US_ASCII))
                .awaitExit();

        assertThat(client.output())
                .as("kubeadm wants 3.5.24 or later")
                .containsPattern("\"etcdserver\":\"3\\.5\\.(2[4-9]|[3-9]\\d)\"");
    }

    @Test
    void suchAHostCanBeAdded() {
        assertThat(etcdctl("member add m3 --learner --peer-urls=https://stack_etcd_3:2380"))
                .contains("m3=https://stack_etcd_3:2380", "m1=https://stack_etcd_1:2380");
    }

    @Test
    void everyPeerUrlIsBound() throws IOException {
        for (int host : List.of(1, 11)) {
            Program peer = openssl("s_client -CAfile ca.crt -cert member.crt -key member.key -connect "
                    + LOOPBACK.address(host) + ":2380");
            peer.feed(new byte[0]).awaitExit();
            assertThat(peer.output()).containsPattern("subject=CN ?= ?member");
        }
    }

    @Test
    void aWriteAboveTheDefaultLimitIsTaken() throws IOException {
        Program put = hedgerow("put large --endpoints=https://stack_etcd_1:2379" + TLS);

        put.feed(new byte[3 << 20]).awaitSuccess();
        assertThat(etcdctl("get large --print-value-only")).hasSize((3 << 20) + 1);
    }

    @Test
    void whatIsNotDoneAsAskedGetsANoticeAndTheFilesOfK3sStay() {
        assertThat(MEMBERS.get(0).errors())
                .contains(
                        "enable-distributed-tracing means nothing",
                        "RC4_128_SHA, so it is left out",
                        "so it is 10485760");
        assertThat(dir.resolve("m1/name")).hasContent("m1");
        assertThat(dir.resolve("m1/config")).content().startsWith("snapshot-count");
    }

    private static Program serve(int member, String more) {
        return hedgerow("""
                serve -name m%1$d -data-dir=m%1$d
                --initial-cluster m1=https://stack_etcd_1:2380,m2=https://stack_etcd_2:2380
                --listen-peer-urls https://%3$s:2380,https://%2$s:2380
                --initial-advertise-peer-urls https://stack_etcd_%1$d:2380
                --listen-client-urls https://%2$s:2379 --listen-admin-addr %2$s:2385
                --cert-file member.crt --key-file member.key -client-cert-auth --trusted-ca-file ca.crt
                --peer-cert-file member.crt --peer-key-file member.key --peer-trusted-ca-file ca.crt
                --max-request-bytes 33554432 --quota-backend-bytes -1 --auth-token simple
                --cipher-suites TLS_ECDHE_ECDSA_WITH_RC4_128_SHA,TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256
                --experimental-enable-distributed-tracing --distributed-tracing-sampling-rate 100
                """.formatted(member, LOOPBACK.address(member), LOOPBACK.address(10 + member)) + more);
    }

    private static Program hedgerow(String arguments) {
        return Jar.start(dir, jvm, List.of(arguments.split("\\s+")));
    }

    private static String etcdctl(String arguments) {
        return Program.etcdctl(dir, "https://" + LOOPBACK.address(1) + ":2379", (arguments + TLS).split(" "))
                .awaitSuccess();
    }

    private static Program openssl(String arguments) {
        List<String> command = new ArrayList<>(List.of(Program.find("openssl")));
        command.addAll(List.of(arguments.split(" ")));
        return Program.start(dir, command);
    }
}
