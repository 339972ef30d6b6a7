package io.hedgerow.compatibility;

import static io.hedgerow.compatibility.Members.GROUP;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import io.hedgerow.Hedgerow;
import io.hedgerow.NodeBuilder;
import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Member;
import io.hedgerow.api.Node;
import io.hedgerow.api.Protocol;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** One protocol's fixture: three directories after a power cut, then what c hears as it returns, and a backup. */
record ClusterRecording(Protocol protocol, Path kept, Path scratch) {
    private static final int COMMANDS_A_STEP = 20;

    void record() throws IOException {
        cutThePowerAfterAnEventfulLife();
        Directories.copyUnnoticed(kept, scratch);
        listenAsAMemberReturns();
        try (InputStream backup = Files.newInputStream(kept.resolve("backup"))) {
            Hedgerow.restore(backup, kept.resolve("restored"));
        }
    }

    /** In the simulator, where the power can fail between a majority's votes and any record of the decision. */
    private void cutThePowerAfterAnEventfulLife() throws IOException {
        SimulatedCluster cluster = SimulatedCluster.withSeed(1)
                .stateMachine("diary", Diary::new)
                .stateMachine("notes", Diary::new)
                .segmentBytes(2048)
                .start();
        List<SimulatedMember> founders = cluster.members();
        Node a = cluster.member("a").node();
        Protocol first = protocol == Protocol.QUEPAXA ? Protocol.RAFT : Protocol.QUEPAXA;
        cluster.createGroup(
                GROUP, GroupOptions.of("diary", "notes").withProtocol(first).withMaster(Duration.ofSeconds(10)));
        cluster.createGroup("deleted", GroupOptions.of("diary"));
        Group group = cluster.member("a").group(GROUP);
        List<String> acknowledged = new ArrayList<>();

        cluster.await(group.machine("notes").submit("a note".getBytes(UTF_8)));
        write(cluster, group, "before the switch", acknowledged);
        cluster.await(group.switchProtocol(protocol));
        write(cluster, group, "before the snapshot", acknowledged);
        for (SimulatedMember member : founders)
            cluster.await(member.group(GROUP).snapshot());

        cluster.await(a.deleteGroup("deleted"));
        SimulatedMember guest = cluster.newMember("d");
        cluster.await(a.cluster().add("d", guest.address(), Member.Role.VOTER));
        guest.start();
        cluster.runUntil(() -> cluster.members().stream().allMatch(SimulatedMember::isSettled));
        write(cluster, group, "among four", acknowledged);
        cluster.await(a.cluster().remove("d"));
        cluster.runUntil(() -> !guest.isRunning());
        cluster.await(group.master().handOver("a"));
        write(cluster, group, "before the power cut", acknowledged);

        Directories.cutThePower(founders, kept);
        Files.write(kept.resolve("acknowledged.txt"), acknowledged);
    }

    private static void write(SimulatedCluster cluster, Group group, String text, List<String> acknowledged) {
        for (int count = 0; count < COMMANDS_A_STEP; count++) {
            acknowledged.add(
                    new String(cluster.await(group.submit(text.getBytes(UTF_8))).reply(), UTF_8));
        }
    }

    /** Two of the protocols make c fetch a snapshot, and the others the log; the way is the same for all. */
    private void listenAsAMemberReturns() throws IOException {
        boolean trimming = protocol == Protocol.QUEPAXA || protocol == Protocol.RAFT;
        Overheard overheard = new Overheard();
        try (Members members = new Members(scratch, "a", "b", "c")) {
            List<Node> others = new ArrayList<>();
            for (String name : List.of("a", "b")) {
                NodeBuilder builder = members.describe(name);
                others.add(members.start(trimming ? builder.retention(0, Duration.ZERO, 0) : builder));
            }
            Group group = others.get(0).group(GROUP).join();
            long missed = group.submit("c is away".getBytes(UTF_8)).join().position();
            while (trimming && !others.stream().allMatch(node -> hasTrimmed(node, missed))) {
                Diary.write(group, "x".repeat(50_000));
            }

            Node c = members.start(overheard.tap(members, "c"));
            Group onC = c.group(GROUP).join();
            List<String> missedLines = Diary.read(group, Consistency.LINEARIZABLE);
            await().until(() -> Diary.read(onC, Consistency.STALE).equals(missedLines));
            for (int count = 0; count < COMMANDS_A_STEP; count++) Diary.write(group, "c is back");
            List<String> all = Diary.read(group, Consistency.LINEARIZABLE);
            await().until(() -> Diary.read(onC, Consistency.STALE).equals(all));
            c.close();

            Files.write(kept.resolve("final.txt"), all);
            try (OutputStream backup = Files.newOutputStream(kept.resolve("backup"))) {
                others.get(0).backup(backup, Consistency.LINEARIZABLE);
            }
        }
        overheard.save(kept);
    }

    private static boolean hasTrimmed(Node node, long position) {
        return node.group(GROUP).join().status().join().firstKeptPosition() > position;
    }
}
