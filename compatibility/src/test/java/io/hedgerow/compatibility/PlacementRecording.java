package io.hedgerow.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Member;
import io.hedgerow.api.Node;
import io.hedgerow.api.Placement;
import io.hedgerow.api.Result;
import io.hedgerow.sim.ClusterBuilder;
import io.hedgerow.sim.SimulatedCluster;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/**
 * Five voters and two hosts in three zones, with groups that are placed, have a home, have moved, or have a commit quorum.
 * Then come what d hears as a learner, what the members relay for a, and a backup.
 *
 * @param snapshots whether the directory's state is in snapshots, and not only in its log
 */
record PlacementRecording(boolean snapshots, Path kept, Path scratch) {
    static final String[] VOTERS = {"a", "b", "c", "d", "e"};
    static final Map<String, String> ZONES = new TreeMap<>(
            Map.of("a", "east", "b", "east", "c", "east", "d", "west", "e", "west", "h1", "west", "h2", "north"));
    static final Map<String, GroupOptions> GROUPS = new TreeMap<>(Map.of(
            "spread", GroupOptions.of("diary").withReplicas(3),
            "near", GroupOptions.of("diary").withHome("east"),
            "moved", GroupOptions.of("diary").withReplicas(3).withHome("east"),
            "quick", GroupOptions.of("diary").withCommitQuorum(2)));

    static Members members(Path dir) {
        return new Members(dir, VOTERS)
                .adjusting((name, builder) -> builder.zone(Objects.requireNonNull(ZONES.get(name))));
    }

    static List<String> describe(List<Placement> placements) {
        return placements.stream()
                .map(each -> "%s: %d replicas, home '%s', voters %s, learners %s"
                        .formatted(each.group(), each.replicas(), each.home(), each.voters(), each.learners()))
                .toList();
    }

    void record() throws IOException {
        cutThePowerAfterAMove();
        Directories.copyUnnoticed(kept, scratch);
        listen();
    }

    private void cutThePowerAfterAMove() throws IOException {
        ClusterBuilder builder = SimulatedCluster.withSeed(1)
                .members(VOTERS)
                .zones(ZONES.values().toArray(String[]::new))
                .stateMachine("diary", Diary::new)
                .segmentBytes(4096);
        if (snapshots) builder.allowTinyLimits().snapshotAfterBytes(1);
        SimulatedCluster cluster = builder.start();
        cluster.addHosts(2);
        Node a = cluster.member("a").node();
        GROUPS.forEach((name, options) -> cluster.await(a.createGroup(name, options)));
        write(cluster, "before the move");

        cluster.await(cluster.member("a").group("moved").moveHome("west"));
        cluster.runFor(Duration.ofSeconds(30)).member("h2").crash();
        cluster.runFor(Duration.ofSeconds(30)).member("h2").start();
        cluster.runFor(Duration.ofSeconds(30));
        write(cluster, "after the move");

        for (String name : GROUPS.keySet()) {
            Result all = cluster.await(cluster.member("a").group(name).query(new byte[0]));
            Files.write(kept.resolve(name + ".txt"), all.reply());
        }
        cluster.runFor(Duration.ofSeconds(5));
        Files.write(
                kept.resolve("placements.txt"),
                describe(cluster.await(a.cluster().placements())));
        Directories.cutThePower(cluster.members(), kept);
    }

    private static void write(SimulatedCluster cluster, String text) {
        for (String name : GROUPS.keySet()) {
            for (int count = 0; count < 3; count++)
                cluster.await(cluster.member("a").group(name).submit(text.getBytes(UTF_8)));
        }
    }

    private void listen() throws IOException {
        Overheard overheard = new Overheard();
        try (Members members = members(scratch);
                OutputStream backup = Files.newOutputStream(kept.resolve("backup"))) {
            Map<String, Node> nodes = new TreeMap<>();
            for (String name : List.of("h2", "h1", "e", "d"))
                nodes.put(name, members.start(overheard.tap(members, name)));
            members.start("c");
            members.start("b");
            Node a = members.start("a");
            Members.soon().until(() -> a.cluster().members().stream().allMatch(Member::reachable));

            Diary.read(a.group("moved").join(), Consistency.STALE);
            a.backup(backup, Consistency.LINEARIZABLE);
            Group near = a.group("near").join();
            for (int count = 0; count < 3; count++) Diary.write(near, "pushed");
            List<String> all = Diary.read(near, Consistency.LINEARIZABLE);
            Group onD = Objects.requireNonNull(nodes.get("d")).group("near").join();
            Members.soon().until(() -> Diary.read(onD, Consistency.STALE).equals(all));
            Files.write(kept.resolve("near-at-last.txt"), all);
            overheard.save(kept);
        }
    }
}
