package io.hedgerow.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Node;
import io.hedgerow.internal.group.base.Message;
import io.hedgerow.sim.SimulatedCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;

/**
 * One group has halted on a command, and in another c has halted because it differs. Then comes what the members say as
 * they return with a newer machine, skip that command and give c the state of a.
 */
record TroubleRecording(Path kept, Path scratch) {
    static final String POISONED = "poisoned";
    static final String DIFFERING = "differing";

    static Awkward machine(String member, String group, int version) {
        return new Awkward(member.equals("c") && group.equals(DIFFERING) ? "odd" : "usual", version);
    }

    void record() throws IOException {
        SimulatedCluster cluster = SimulatedCluster.withSeed(1)
                .stateMachine("awkward", (member, group) -> machine(member.name(), group, 1))
                .segmentBytes(4096)
                .start();
        cluster.createGroup(POISONED, GroupOptions.of("awkward"));
        cluster.createGroup(DIFFERING, GroupOptions.of("awkward"));
        cluster.await(cluster.member("a").group(DIFFERING).submit(new byte[1]));
        cluster.member("a").group(POISONED).submit(Awkward.POISON.getBytes(UTF_8));
        cluster.runFor(Duration.ofSeconds(50));
        Directories.cutThePower(cluster.members(), kept);

        Directories.copyUnnoticed(kept, scratch);
        Overheard overheard = new Overheard();
        try (Members members = new Members(scratch, "a", "b", "c")) {
            Node a = members.start(overheard.tap(members, "a"));
            members.start(overheard.tap(members, "b"));
            members.start(overheard.tap(members, "c"));
            Members.soon()
                    .ignoreExceptions()
                    .untilAsserted(() -> a.skipCommand(POISONED, 1).join());
            Members.soon().until(() -> overheard.hasSaid("b", Message.VERSIONS));
            Group differing = a.group(DIFFERING).join();
            Members.soon()
                    .ignoreExceptions()
                    .untilAsserted(() -> differing.adoptStateOf("a").join());
            Members.soon().until(() -> overheard.hasSaid("a", Message.CHUNK));
            overheard.save(kept);
        }
    }
}
