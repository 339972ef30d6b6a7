package io.hedgerow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.hedgerow.Hedgerow;
import io.hedgerow.api.ApplyContext;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupStatus;
import io.hedgerow.api.Node;
import io.hedgerow.api.Snapshot;
import io.hedgerow.api.StateMachine;
import io.hedgerow.server.dev.DevCluster;
import io.hedgerow.testing.FreePorts;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs {@code status} and {@code admin} against members in this JVM, over real sockets. */
class AdminCommandTest {
    private record Run(int exit, String out, String err) {}

    @TempDir
    Path directory;

    private final List<Node> nodes = new ArrayList<>();
    private String endpoint;

    /** Remembers its last command. */
    private static final class Note implements StateMachine {
        private byte[] last = {};

        @Override
        public byte[] apply(ByteBuffer command, ApplyContext context) {
            if (!command.hasRemaining()) throw new IllegalStateException("expected by the test");
            last = new byte[command.remaining()];
            command.get(last);
            return new byte[0];
        }

        @Override
        public byte[] query(ByteBuffer query) {
            return last;
        }

        @Override
        public Snapshot snapshot() {
            byte[] image = last;
            return out -> out.write(image);
        }

        @Override
        public void restore(InputStream in) throws IOException {
            last = in.readAllBytes();
        }
    }

    @AfterEach
    void stop() {
        nodes.forEach(Node::close);
    }

    private static String freeAddress() {
        return "127.0.0.1:" + FreePorts.next();
    }

    private Node found(String... names) throws IOException {
        Map<String, String> founders = new TreeMap<>();
        for (String name : names) founders.put(name, freeAddress());
        for (String name : names) {
            endpoint = freeAddress();
            nodes.add(
                    0,
                    Hedgerow.node(name)
                            .dataDir(directory.resolve(name))
                            .founders(founders)
                            .adminPort(endpoint)
                            .zone(name.compareTo("d") < 0 ? "east" : "west")
                            .callTimeout(Duration.ofSeconds(30))
                            .stateMachine("note", Note::new)
                            .start());
        }
        nodes.forEach(node -> node.ready().join());
        return nodes.get(0);
    }

    private static Run run(String... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int exit = Main.commandLine()
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(arguments);
        return new Run(exit, out.toString(), err.toString());
    }

    private Run ask(String words, String... more) {
        return run(Stream.of(words.split(" "), more, new String[] {"--endpoints", endpoint})
                .flatMap(Stream::of)
                .toArray(String[]::new));
    }

    private JsonNode json(String words, String... more) throws IOException {
        Run run = ask(words + " --json", more);
        assertThat(run.exit).as(run.err).isZero();
        return new ObjectMapper().readTree(run.out);
    }

    private static void assertFails(Run run, int exit, String cause) {
        assertThat(run.err).contains(cause);
        assertThat(run.out).isEmpty();
        assertThat(run.exit).isEqualTo(exit);
    }

    @Test
    void groupsAreAdministeredAndEveryMembersViewIsShown() throws IOException {
        Node node = found("a", "b");
        json("admin create-group g note --master-ms 1000");
        Group group = node.group("g").join();
        group.submit("hi\u001b[2J".getBytes(StandardCharsets.UTF_8)).join();
        assertThat(ask("admin log g").out).isEqualToIgnoringNewLines("1  note  hi\\u001b[2J");
        assertThat(json("admin log g").at("/commands/0/command").asText()).isEqualTo("aGkbWzJK");
        assertThat(json("admin snapshot g").get("position").asLong()).isOne();
        assertThat(json("admin master g --hand-to a").at("/master/member").asText())
                .isEqualTo("a");
        json("admin transfer-leader g a");
        json("admin switch-protocol g multi-paxos");

        JsonNode status = json("status");
        assertThat(status.get("cluster").asText())
                .isEqualTo(Long.toHexString(node.cluster().id()));
        assertThat(status.get("replicas").findValuesAsText("member")).containsExactly("a", "b");
        assertThat(status.at("/replicas/1/protocol").asText()).isEqualTo("multi-paxos");
        assertThat(ask("status --group g").out).containsPattern("g +b +\\w+ +multi-paxos +\\S* +1 +1 ");

        assertFails(ask("admin adopt-state g b"), 1, "differ");

        group.submit(new byte[0]);
        Awaitility.await().until(() -> group.status().join().state() == GroupStatus.State.HALTED);
        assertThat(ask("status").out).contains("halted", "position 2");
        json("admin skip g 2");
        json("admin delete-group g");
        assertFails(ask("admin delete-group g"), 1, "there is no group 'g'");
    }

    @Test
    void placementAndHomesAreShownAndChanged() throws IOException {
        found("a", "b", "c", "d");
        json("admin create-group placed note --replicas 3");
        json("admin create-group homed note");
        json("admin move-home homed east");

        assertThat(ask("admin members").out).containsPattern("d +voter .* west");
        assertThat(ask("admin placement").out)
                .containsPattern("homed +settled +all +east +a,b,c ")
                .containsPattern("placed +settled +3 +- +\\w,\\w,d ")
                .contains("stops if that zone is lost");
        JsonNode status = json("status --group placed");
        assertThat(status.get("replicas")).hasSize(3);
        assertThat(status.at("/placements/0/voters")).hasSize(3);
        assertThat(json("admin placement --unsettled").get("groups")).isEmpty();
        json("admin clear-home homed");
        assertThat(json("admin placement --member d").at("/groups/1/voters")).hasSize(4);

        assertFails(ask("admin move-home homed west"), 1, "west");
        assertFails(ask("admin placement --member z"), 1, "there is no member 'z'");
        assertFails(ask("admin add e 127.0.0.1:1 --host --witness"), 2, "only one of");
        assertThat(json("admin add e " + freeAddress() + " --host").get("role").asText())
                .isEqualTo("host");
    }

    @Test
    void measuredRoundTripsAreExportedForThePlanner() throws IOException {
        found("1", "b", "c");
        json("admin add d " + freeAddress() + " --learner");
        Run export = Awaitility.await()
                .until(() -> ask("admin round-trips"), run -> run.out.lines().count() == 4);
        assertThat(export.err).contains("d is left out");
        Path file = Files.writeString(directory.resolve("trips.csv"), export.out);
        assertThat(run("plan", "--rtt", file.toString()).out).contains("Replicas: site 1, b, c.");

        nodes.get(1).close();
        Awaitility.await().untilAsserted(() -> {
            JsonNode rest = json("admin round-trips");
            assertThat(rest.get("sites")).map(JsonNode::asText).containsExactly("site 1", "c");
            assertThat(rest.at("/round_trips_ms/0/1").asDouble()).isPositive();
        });
    }

    @Test
    void membersAreAdministered() throws IOException {
        found("a");
        assertThat(json("admin add b " + freeAddress() + " --learner")
                        .get("role")
                        .asText())
                .isEqualTo("learner");
        String moved = freeAddress();
        json("admin move b " + moved);
        assertThat(ask("admin members").out).containsPattern("b +learner +" + moved + " +not started");
        assertFails(ask("admin promote nobody"), 1, "nobody");
        json("admin remove b");
        json("admin replace a c " + freeAddress());
        assertThat(json("admin members").findValuesAsText("name")).containsExactly("a", "c");
    }

    @Test
    void aMemberWithoutANameGoesByItsId() throws IOException {
        found("a");
        String id = json("admin add", "", freeAddress()).get("id").asText();
        String moved = freeAddress();
        json("admin move " + id + " " + moved);
        assertThat(ask("admin members").out).containsPattern(id + " +voter +" + moved + " +not started");
        json("admin remove " + id);
        assertThat(json("admin members").findValuesAsText("name")).containsExactly("a");
    }

    @Test
    void aNewClusterIsAtTheNewestLevel() throws IOException {
        found("a");
        assertThat(ask("status").out).contains("The format level is 2, the newest.");
        assertThat(json("status").at("/format_level/can_be_raised").asBoolean(true))
                .isFalse();
        JsonNode again = json("raise-level");
        assertThat(again.get("raised").asBoolean()).isFalse();
        assertThat(again.at("/format_level/current").asInt()).isEqualTo(2);
    }

    @Test
    void aStaleBackupOfASurvivorFoundsANewCluster() throws IOException {
        Node survivor = found("a", "b");
        byte[] value = new byte[3 << 20];
        new Random(1).nextBytes(value);
        survivor.createGroup("g", "note").join().submit(value).join();
        String file = directory.resolve("saved").toString();
        json("admin backup", file + "-fresh");
        nodes.get(1).close();

        assertThat(json("admin backup --stale", file).at("/positions/g").asLong())
                .isOne();
        assertFails(ask("admin backup", file), 1, "exists already");
        assertThat(run(
                                "admin",
                                "restore",
                                file,
                                "--data-dir",
                                directory.resolve("c").toString())
                        .out)
                .containsPattern("g +1");
        byte[] restored = found("c").group("g").join().query(new byte[0]).join().reply();
        assertThat(Arrays.equals(restored, value)).isTrue();
    }

    @Test
    void keyValueServersAreReachedToo() throws IOException {
        try (DevCluster cluster = DevCluster.start(directory, 0, Map.of())) {
            cluster.ready().join();
            endpoint = cluster.adminAddress("b");
            Awaitility.await()
                    .atMost(Duration.ofSeconds(60))
                    .untilAsserted(() -> assertThat(
                                    json("status --group etcd").get("replicas").findValuesAsText("member"))
                            .isEqualTo(DevCluster.MEMBERS));
        }
    }

    @Test
    void mistakesAreNamed() throws IOException {
        endpoint = freeAddress();
        assertFails(ask("status --timeout 1"), 1, endpoint);
        assertFails(ask("raise-level --timeout 1"), 1, "no member answers");
        assertFails(run("admin", "restore", "file", "--data-dir", "dir", "--bump-revision=-1"), 2, "from 0 to");
        assertFails(ask("status --timeout 0"), 2, "--timeout");
        assertFails(ask("admin members --cert c.pem"), 2, "go together");
        assertFails(ask("admin switch-protocol g zab"), 2, "quepaxa");
        assertFails(run("admin"), 2, "subcommand");
        assertFails(run("status", "--endpoints", "tcp://" + endpoint), 1, "no scheme");
        assertFails(ask("admin backup --timeout 1", directory.resolve("saved").toString()), 1, endpoint);
        assertThat(directory).isEmptyDirectory();
    }
}
