package io.hedgerow.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.sim.SimulatedCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;

/**
 * Four voters and a witness, after a and b went on alone in one group. Then comes what those three say as a asks for a
 * grant in another.
 */
record WitnessRecording(Path kept, Path scratch) {
    static final String GRANTED = "granted";
    static final String IDLE = "idle";

    static Members members(Path dir) {
        return new Members(dir, "a", "b", "c", "d", "w")
                .adjusting((name, builder) -> name.equals("w") ? builder.witness() : builder);
    }

    void record() throws IOException {
        SimulatedCluster cluster = SimulatedCluster.withSeed(1)
                .members("a", "b", "c", "d")
                .witness("w")
                .stateMachine("diary", Diary::new)
                .segmentBytes(4096)
                .start();
        cluster.createGroup(GRANTED, GroupOptions.of("diary"));
        cluster.createGroup(IDLE, GroupOptions.of("diary"));
        Group group = cluster.member("a").group(GRANTED);
        cluster.await(group.submit("in both sites".getBytes(UTF_8)));
        cluster.await(cluster.member("a").group(IDLE).submit("in both sites".getBytes(UTF_8)));
        cluster.runFor(Duration.ofSeconds(5));
        cluster.member("c").crash();
        cluster.member("d").crash();
        cluster.await(group.submit("in one site".getBytes(UTF_8)));
        cluster.runFor(Duration.ofSeconds(1));
        Directories.cutThePower(cluster.members(), kept);

        Directories.copyUnnoticed(kept, scratch);
        Overheard overheard = new Overheard();
        try (Members members = members(scratch)) {
            members.start(overheard.tap(members, "w"));
            members.start(overheard.tap(members, "b"));
            Diary.write(members.start(overheard.tap(members, "a")).group(IDLE).join(), "by leave of the witness");
            overheard.save(kept);
        }
    }
}
