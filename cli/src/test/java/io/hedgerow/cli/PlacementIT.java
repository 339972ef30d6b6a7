package io.hedgerow.cli;

import static io.hedgerow.cli.process.ServeCluster.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.hedgerow.Hedgerow;
import io.hedgerow.api.Client;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Member;
import io.hedgerow.api.Placement;
import io.hedgerow.cli.process.LedgerMember;
import io.hedgerow.cli.process.Workers;
import io.hedgerow.testing.FreePorts;
import io.hedgerow.testing.Program;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Six real processes with placed groups, under load, lose one for good and gain another. */
@Tag("thorough")
class PlacementIT {
    private static final int GROUPS = 12;
    private static final List<String> WAYS = List.of("direct", "relayed");

    private final Map<String, String> addresses = new TreeMap<>();
    private final Map<String, String> clientAddresses = new TreeMap<>();
    private final Map<String, String> founders = new TreeMap<>();
    private final Map<String, Program> processes = new TreeMap<>();
    private final Set<Long> acknowledged = new ConcurrentSkipListSet<>();

    @TempDir
    Path dir;

    @AfterEach
    void stop() {
        processes.values().forEach(Program::close);
    }

    @Test
    void everyGroupReturnsToThreeReplicasAndNothingIsLostOrDoubled() throws Exception {
        for (String name : List.of("a", "b", "c", "d", "e", "f", "g")) {
            addresses.put(name, "127.0.0.1:" + FreePorts.next());
            clientAddresses.put(name, "127.0.0.1:" + FreePorts.next());
        }
        for (String name : List.of("a", "b", "c")) founders.put(name, addresses.get(name));
        for (String name : founders.keySet()) start(name);
        processes.values().forEach(process -> process.awaitText("ready"));
        try (Client direct = Hedgerow.client(clientAddresses.get("a")).start();
                Client relayed = Hedgerow.client(clientAddresses.get("d"))
                        .findMembers(false)
                        .start()) {
            for (String host : List.of("d", "e", "f")) {
                direct.cluster()
                        .add(host, addresses.get(host), Member.Role.HOST)
                        .join();
                start(host);
            }
            processes.values().forEach(process -> process.awaitText("ready"));
            Map<String, List<Group>> groups = Map.of("direct", open(direct), "relayed", open(relayed));

            Workers writers = new Workers(WAYS, 3, (way, id) -> write(groups.get(way), id));
            try (writers) {
                writers.awaitProgress(WAYS, 5 * GROUPS);
                assertThat(placements(direct)).anyMatch(group -> group.voters().contains("f"));
                processes.get("f").kill();
                await().atMost(PATIENCE).until(() -> allSettledWithout("f", direct));
                direct.cluster().remove("f").join();
                hedgerow("admin", "add", "g", addresses.get("g"), "--host");
                start("g");
                await().atMost(PATIENCE)
                        .until(() -> allSettledWithout("f", direct)
                                && placements(direct).stream()
                                        .anyMatch(group -> group.voters().contains("g")));
                writers.awaitProgress(WAYS, 5 * GROUPS);
            }

            assertThat(WAYS)
                    .allSatisfy(way -> assertThat(writers.failuresOn(way)).isEmpty());
            await().atMost(PATIENCE).untilAsserted(() -> assertThreeEqualReplicas(status()));
            List<Long> applied = groups.get("relayed").stream()
                    .flatMap(group -> LedgerMember.numbersIn(
                            group.query(new byte[0]).join().reply())
                            .stream())
                    .sorted()
                    .toList();
            assertThat(applied).isEqualTo(List.copyOf(acknowledged));
            assertThat(hedgerow("admin", "placement", "--member", "g")).contains("GROUP", "settled");
            System.out.printf("%,d commands were acknowledged, and each applied once%n", applied.size());
        }
    }

    private void start(String name) {
        Path jar = Path.of(System.getProperty("hedgerow.jar", "target/hedgerow.jar"));
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-Xmx256m",
                "-cp",
                jar.toAbsolutePath()
                        + File.pathSeparator
                        + Path.of("target", "test-classes").toAbsolutePath(),
                LedgerMember.class.getName(),
                name,
                addresses.get(name),
                clientAddresses.get(name)));
        founders.forEach((founder, address) -> command.addAll(List.of(founder, address)));
        processes.put(name, Program.start(dir, command));
    }

    private static List<Group> open(Client client) {
        GroupOptions options = GroupOptions.of(LedgerMember.MACHINE).withReplicas(3);
        return IntStream.range(0, GROUPS)
                .mapToObj(index -> client.createGroup("g" + index, options).join())
                .toList();
    }

    /** The pause leaves the processors to a member that is starting. */
    private void write(List<Group> groups, long id) {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
        byte[] command = ByteBuffer.allocate(Long.BYTES).putLong(id).array();
        groups.get((int) (id % GROUPS)).submit(command).join();
        acknowledged.add(id);
    }

    private static List<Placement> placements(Client client) {
        return client.cluster().placements().join();
    }

    private static boolean allSettledWithout(String member, Client client) {
        return placements(client).stream()
                .allMatch(group -> group.state() == Placement.State.SETTLED
                        && group.voters().size() == 3
                        && !group.voters().contains(member));
    }

    private JsonNode status() throws IOException {
        return new ObjectMapper().readTree(hedgerow("status", "--json"));
    }

    /** Goes by what the replicas say of themselves, and not by the directory. */
    private static void assertThreeEqualReplicas(JsonNode status) {
        Map<String, List<String>> checksums = new TreeMap<>();
        for (JsonNode replica : status.required("replicas")) {
            assertThat(replica.required("state").asText()).isEqualTo("serving");
            checksums
                    .computeIfAbsent(replica.required("group").asText(), group -> new ArrayList<>())
                    .add(replica.required("checksum").asText());
        }
        assertThat(checksums.values())
                .hasSize(GROUPS)
                .allSatisfy(each -> assertThat(each).hasSize(3).containsOnly(each.get(0)));
    }

    private String hedgerow(String... arguments) {
        String[] all = Stream.concat(Stream.of(arguments), Stream.of("--endpoints", clientAddresses.get("a")))
                .toArray(String[]::new);
        StringWriter printed = new StringWriter();
        PrintWriter out = new PrintWriter(printed, true);
        int exit = Main.commandLine().setOut(out).setErr(out).execute(all);
        assertThat(exit).as(printed::toString).isZero();
        return printed.toString();
    }
}
