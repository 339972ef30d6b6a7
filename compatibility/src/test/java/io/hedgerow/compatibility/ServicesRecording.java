package io.hedgerow.compatibility;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.internal.wire.Levels;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.typed.TypedGroup;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A cluster that was raised from level 1, with time, timers, events, idempotency keys and versions both in a snapshot and
 * in the log after it.
 *
 * <p>A test cannot set a real node's clock. So one group lives in the past, where its timers are due whenever it is opened,
 * and one in the future, where its time stands still and its keys never expire.
 */
record ServicesRecording(Path kept, Path scratch) {
    static final String PAST = "past";
    static final String FUTURE = "future";
    static final Duration INTO_THE_FUTURE = Duration.ofDays(200 * 365);
    static final List<String> STAGES = List.of("saved", "logged");
    private static final Duration INTO_THE_PAST = Duration.ofDays(-20 * 365);

    /** The command that was given the stage's name as its key. Its timer is pending at the power cut. */
    static Agenda.Plan pending(String stage) {
        Duration notice = Duration.ofHours(1 + STAGES.indexOf(stage));
        return new Agenda.Plan(stage + " pending", notice, new Agenda.Room(7));
    }

    void record() throws IOException {
        SimulatedCluster cluster = SimulatedCluster.withSeed(1)
                .stateMachine("agenda", Agenda.TYPE)
                .segmentBytes(2048)
                .build();
        cluster.members().forEach(member -> member.newestLevel(1));
        cluster.startAll();
        cluster.createGroup(FUTURE, GroupOptions.of("agenda"));

        restart(cluster, INTO_THE_FUTURE);
        cluster.await(cluster.member("a").node().cluster().raiseFormatLevel());
        cluster.runFor(Duration.ofSeconds(5));
        use(cluster, FUTURE);
        restart(cluster, INTO_THE_PAST);
        cluster.createGroup(PAST, GroupOptions.of("agenda"));
        use(cluster, PAST);
        Directories.cutThePower(cluster.members(), kept);

        Directories.copyUnnoticed(kept, scratch);
        try (Members members = new Members(scratch, "a", "b", "c");
                OutputStream backup = Files.newOutputStream(kept.resolve("backup"))) {
            members.start("b");
            members.start("c").backup(backup, Consistency.LINEARIZABLE);
        }
    }

    private static void restart(SimulatedCluster cluster, Duration clockError) {
        for (SimulatedMember member : cluster.members())
            member.stop().newestLevel(Levels.NEWEST).computer().timeOfDayError(clockError);
        cluster.startAll().runFor(Duration.ofSeconds(5));
    }

    private void use(SimulatedCluster cluster, String name) throws IOException {
        TypedGroup<Agenda> agenda = Agenda.TYPE.on(cluster.member("a").group(name));
        List<String> replies = new ArrayList<>();
        for (String stage : STAGES) {
            Agenda.Place phone = new Agenda.Phone(Optional.of("12#"));
            cluster.await(agenda.submit(new Agenda.Plan(stage + " held", Duration.ofSeconds(1), phone)));
            cluster.await(agenda.submit(new Agenda.Plan(stage + " cancelled", Duration.ofMinutes(9), phone)));
            cluster.runFor(Duration.ofSeconds(2));
            cluster.await(agenda.submit(new Agenda.Cancel(stage + " cancelled")));
            replies.add(cluster.await(agenda.submitOnce(stage, pending(stage))));
            if (!stage.equals("saved")) continue;
            cluster.runFor(Duration.ofSeconds(1));
            for (SimulatedMember member : cluster.members())
                cluster.await(member.group(name).snapshot());
        }
        Files.write(kept.resolve(name + "-replies.txt"), replies);
        Files.write(kept.resolve(name + ".txt"), cluster.await(agenda.query(new Agenda.Show())));
    }
}
