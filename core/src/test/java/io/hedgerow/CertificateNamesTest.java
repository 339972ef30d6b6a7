package io.hedgerow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.hedgerow.api.Client;
import io.hedgerow.api.Cluster;
import io.hedgerow.api.Member;
import io.hedgerow.api.Node;
import io.hedgerow.api.Tls;
import io.hedgerow.internal.net.TestAuthority;
import io.netty.pkitesting.CertificateBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** One authority signs for members and clients. Each member has a loopback address of its own as its host. */
@EnabledOnOs(value = OS.LINUX, disabledReason = "it needs several loopback addresses")
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class CertificateNamesTest {
    private static final Map<String, String> HOSTS = Map.of("a", "127.0.0.1", "b", "127.0.0.2", "c", "127.0.0.3");
    private static final String OTHER_HOST = "127.0.0.9";
    private static final String MISMATCH = "names no listed member's host";

    @TempDir
    Path root;

    private final List<Client> clients = new ArrayList<>();
    private TestAuthority authority;
    private LocalCluster cluster;
    private String adminPort;

    @BeforeEach
    void prepare() throws Exception {
        authority = new TestAuthority("ours");
        cluster = new LocalCluster(root);
        adminPort = LocalCluster.freeAddress();
    }

    @AfterEach
    void stop() {
        clients.forEach(Client::close);
        cluster.close();
    }

    @Test
    void theAdminPortTakesMembersAndAllowedNamesAndTheClientPortAnybody() throws Exception {
        plan("a");
        String clientPort = LocalCluster.freeAddress();
        Node a = cluster.start(
                "a",
                founder("a")
                        .clientPort(clientPort)
                        .allowCertificateName("operator")
                        .allowCertificateHost("Bastion.example"));
        a.ready().join();
        Tls ordinary = named("shop");

        assertThat(connect(clientPort, ordinary).member().join()).isEqualTo("a");
        for (Tls accepted : List.of(certificateOf("a"), named("operator"), named("bastion.example"))) {
            assertThat(connect(adminPort, accepted).member().join()).isEqualTo("a");
        }
        assertThat(mismatchesOn(a)).isEmpty();
        assertRefusedAtAdminPort(ordinary);
        assertThat(mismatchesOn(a)).contains("admin port", "CN=shop");
    }

    @Test
    void aClientsCertificateCannotTakeTheSeatOfAMemberThatIsDown() throws Exception {
        found("a", "b", "c");
        cluster.node("c").close();

        Node impostor = startImpostor("c");

        eventually(() -> mismatchesOn(cluster.node("a")).contains("'c' showed the peer port")
                && mismatchesOn(cluster.node("b")).contains("CN=shop"));
        Ledger.write(cluster.ledger("a"), "y");
        assertThat(reaches("a", "c")).isFalse();
        assertThat(impostor.groups()).isEmpty();
        assertThat(impostor.ready()).isNotDone();
    }

    @Test
    void aNewcomerIsLetInOnceItIsAddedEvenWithoutAName() throws Exception {
        found("a", "b");
        String address = addressAt(HOSTS.get("c"));
        cluster.start("c", member("c").listen(address).join(Map.of("a", cluster.addresses.get("a"))));

        members().add("", address, Member.Role.VOTER).join();

        assertThat(Ledger.write(cluster.ledger("c"), "y")).isEqualTo("xy");
        eventually(() -> reaches("b", "c") && reaches("c", "b"));
        for (String name : HOSTS.keySet())
            eventually(() -> mismatchesOn(cluster.node(name)).isEmpty());
    }

    @Test
    void aRemovedFoundersCertificateOpensNothingAndItIsToldToStop() throws Exception {
        found("a", "b", "c");
        assertThat(connect(adminPort, certificateOf("c")).member().join()).isEqualTo("a");
        cluster.node("c").close();

        members().remove("c").join();

        eventually(() -> mismatchesOn(cluster.node("a")).contains("CN=c"));
        assertRefusedAtAdminPort(certificateOf("c"));
        cluster.node("b").close();
        Node removed = cluster.start("c", founder("c"));
        assertThatThrownBy(removed.stopped()::join).hasMessageContaining("removed from the cluster");
    }

    @Test
    void aMemberOnANewHostIsLetInOnceItsAddressIsRecorded() throws Exception {
        found("a", "b", "c");
        cluster.node("c").close();
        String moved = addressAt(OTHER_HOST);
        cluster.start("c", founder("c").tls(issue("moved", OTHER_HOST)).advertise(moved));
        eventually(() -> mismatchesOn(cluster.node("a")).contains("'c' showed the peer port"));
        assertThat(reaches("a", "c")).isFalse();

        members().updateAddress("c", moved).join();

        assertThat(Ledger.write(cluster.ledger("c"), "y")).isEqualTo("xy");
        eventually(() -> mismatchesOn(cluster.node("a")).isEmpty());
    }

    @Test
    void withoutAMajorityAMembersSettingsIntroduceAnothersNewHost() throws Exception {
        found("a", "b");
        cluster.node("b").close();
        // No address of 'a' that it knows leads anywhere now, so only what 'a' dials can link the two.
        cluster.node("a").close();
        String moved = addressAt("127.0.0.8");
        cluster.start("a", founder("a").tls(issue("moved", "127.0.0.8")).advertise(moved));
        Node b = cluster.start("b", founder("b"));
        eventually(() -> mismatchesOn(b).contains("'a' showed the peer port"));
        b.close();

        cluster.addresses.put("a", moved);
        cluster.start("b", founder("b"));

        assertThat(Ledger.write(cluster.ledger("b"), "y")).isEqualTo("xy");
    }

    @Test
    void anExistingClusterReportsMismatchesAndRefusesThemFromTheRaise() throws Exception {
        plan("a", "b");
        // Nobody can dial 'b' with this certificate, but it dials the others, which was enough at level 1.
        Tls wrong = named("not-its-host");
        cluster.start("a", founder("a").newestLevel(1));
        cluster.start("b", founder("b").newestLevel(1));
        Ledger.write(cluster.ledger("a"), "x");
        Ledger.write(cluster.ledger("b"), "x");
        restart("b", founder("b").tls(wrong));
        restart("a", founder("a"));
        Client shop = connect(adminPort, named("shop"));

        assertThat(Ledger.write(shop.group("book").join(), "y")).isEqualTo("xxy");
        assertThat(mismatchesOn(cluster.node("a"))).contains("'b' showed the peer port", "CN=not-its-host", "CN=shop");
        for (String asked : List.of("a", "b")) {
            Cluster members = cluster.node(asked).cluster();
            eventually(
                    () -> members.formatLevel().join().waitingFor().toString().contains(MISMATCH));
            assertThatThrownBy(members.raiseFormatLevel()::join).hasMessageContainingAll("'b'", MISMATCH);
        }

        restart("b", founder("b"));
        eventually(() -> members().formatLevel().join().canBeRaised());
        assertThatThrownBy(shop.cluster().raiseFormatLevel()::join).hasMessageContainingAll("lock out", "CN=shop");
        Client connected = impatient(named("shop"));
        eventually(() -> connected.cluster().id() != 0);
        assertThat(members().raiseFormatLevel().join().current()).isEqualTo(2);

        awaitRefusal(connected);
        restart("a", founder("a"));
        assertRefusedAtAdminPort(named("shop"));
        assertThat(Ledger.write(cluster.ledger("b"), "z")).isEqualTo("xxyz");
    }

    @Test
    void theRaiseEndsAStrangersLinkThatLevelOneLetIn() throws Exception {
        plan("a", "b");
        for (String name : List.of("a", "b")) cluster.start(name, founder(name).newestLevel(1));
        for (String name : List.of("a", "b")) cluster.ledger(name);
        // So that they do not dismiss it merely for being a second 'b'.
        for (String name : List.of("a", "b")) restart(name, founder(name).replaceAfter(Duration.ofHours(1)));
        startImpostor("b");
        eventually(
                () -> reaches("impostor", "a") && members().formatLevel().join().canBeRaised());

        members().raiseFormatLevel().join();

        eventually(() -> !reaches("impostor", "a"));
        assertThat(Ledger.write(cluster.ledger("b"), "x")).isEqualTo("x");
    }

    @Test
    void recordingAMembersNextAddressDoesNotCutItOff() throws Exception {
        found("a");
        String address = addressAt(HOSTS.get("b"));
        members().add("b", address, Member.Role.VOTER).join();
        cluster.start("b", member("b").listen(address).join(cluster.addresses));
        Ledger.write(cluster.ledger("b"), "y");

        // It records its own address once after it starts, which may undo the first try.
        String next = addressAt(OTHER_HOST);
        eventually(() -> {
            members().updateAddress("b", next).join();
            return mismatchesOn(cluster.node("a")).contains("'b'");
        });

        await().during(Duration.ofSeconds(1)).until(() -> reaches("a", "b"));
        assertThat(Ledger.write(cluster.ledger("b"), "z")).isEqualTo("xyz");
    }

    /** An empty node with an ordinary client's certificate, which claims a member's name. */
    private Node startImpostor(String name) throws Exception {
        Map<String, String> others = new TreeMap<>(cluster.addresses);
        others.remove(name);
        return cluster.start(
                "impostor",
                cluster.builder(name)
                        .dataDir(root.resolve("impostor"))
                        .tls(named("shop"))
                        .listen(addressAt(OTHER_HOST))
                        .join(others));
    }

    private void plan(String... names) throws IOException {
        for (String name : names) cluster.addresses.put(name, addressAt(HOSTS.get(name)));
    }

    private void found(String... names) throws Exception {
        plan(names);
        for (String name : names) cluster.start(name, founder(name));
        Ledger.write(cluster.ledger("a"), "x");
        for (String name : names) cluster.ledger(name);
    }

    private void restart(String name, NodeBuilder builder) throws IOException {
        cluster.node(name).close();
        cluster.start(name, builder);
    }

    private NodeBuilder founder(String name) throws Exception {
        return member(name).founders(cluster.addresses);
    }

    private NodeBuilder member(String name) throws Exception {
        NodeBuilder builder = cluster.builder(name).tls(certificateOf(name)).callTimeout(Duration.ofSeconds(60));
        return name.equals("a") ? builder.adminPort(adminPort) : builder;
    }

    private static String addressAt(String host) throws IOException {
        return LocalCluster.freeAddress().replace("127.0.0.1", host);
    }

    private Tls certificateOf(String member) throws Exception {
        return issue(member, HOSTS.get(member));
    }

    private Tls issue(String name, String ipAddress) throws Exception {
        CertificateBuilder request =
                new CertificateBuilder().subject("CN=" + name).addSanIpAddress(ipAddress);
        return authority.write(freshDirectory(), authority.issue(request));
    }

    private Tls named(String name) throws Exception {
        return authority.write(freshDirectory(), name);
    }

    private Path freshDirectory() throws IOException {
        return Files.createTempDirectory(root, "tls");
    }

    private Client connect(String address, Tls tls) throws IOException {
        return start(Hedgerow.client(address).tls(tls).callTimeout(Duration.ofSeconds(30)));
    }

    private Client start(ClientBuilder builder) throws IOException {
        clients.add(builder.findMembers(false).start());
        return clients.get(clients.size() - 1);
    }

    private Client impatient(Tls tls) throws IOException {
        return start(Hedgerow.client(adminPort).tls(tls).callTimeout(Duration.ofMillis(300)));
    }

    private void assertRefusedAtAdminPort(Tls tls) throws IOException {
        Client client = impatient(tls);
        awaitRefusal(client);
        assertThat(client.cluster().members()).isEmpty();
    }

    /** A refused client tries again until its time is up, and on a busy machine one try may need longer than that. */
    private static void awaitRefusal(Client client) {
        eventually(() -> client.groups()
                .handle((groups, failure) ->
                        failure != null && failure.getMessage().contains(MISMATCH))
                .join());
        client.close();
    }

    private Cluster members() {
        return cluster.node("a").cluster();
    }

    private boolean reaches(String one, String other) {
        return cluster.node(one).cluster().members().stream()
                .anyMatch(member -> member.name().equals(other) && member.reachable());
    }

    private static String mismatchesOn(Node node) {
        return String.join("\n", node.cluster().formatLevel().join().certificateMismatches());
    }

    private static void eventually(Callable<Boolean> condition) {
        await().pollInterval(Duration.ofMillis(20))
                .atMost(Duration.ofSeconds(60))
                .until(condition);
    }
}
