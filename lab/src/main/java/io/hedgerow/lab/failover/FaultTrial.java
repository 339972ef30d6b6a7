package io.hedgerow.lab.failover;

import io.hedgerow.lab.testbed.LoadHistory;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** One {@link Fault} played on one cluster: a calm spell, and then a spell with the fault. */
final class FaultTrial {
    private static final int PUTS_PER_SECOND = 100;
    private static final Duration CALM = Duration.ofSeconds(2);
    private static final Duration WATCH = Duration.ofSeconds(6);
    /** Several elections may fail before the one follower wins. */
    private static final Duration STAR_WATCH = Duration.ofSeconds(10);

    private static final int SLOW_MEMBER = 0;
    private static final Duration SLOW_SYNC = Duration.ofMillis(50);

    private static final Duration ONE_WAY = Duration.ofMillis(90);
    private static final Duration ATTACK = Duration.ofMillis(500);
    private static final Duration ATTACK_PERIOD = Duration.ofSeconds(5);
    private static final int ATTACKS = 8;
    /** Far apart, everything takes longer to settle and to sample. */
    private static final int FAR_FACTOR = 3;

    private final Servers servers;
    private final Puts puts;
    private final Duration warmup;
    private int calmFrom;
    private int faultFrom;

    private FaultTrial(Servers servers, Puts puts, Duration warmup) {
        this.servers = servers;
        this.puts = puts;
        this.warmup = warmup;
    }

    static Failover.Run play(Fault fault, Contender contender, Duration warmup, Path tempParent)
            throws IOException, InterruptedException {
        List<List<String>> commands = new ArrayList<>(Collections.nCopies(fault.members(), contender.command()));
        if (fault == Fault.SLOW_DISK) commands.set(SLOW_MEMBER, withSlowSyncs(contender.command()));
        try (Servers servers = Servers.start(commands, tempParent)) {
            Puts puts = new Puts(servers, PUTS_PER_SECOND);
            FaultTrial ordeal = new FaultTrial(servers, puts, warmup);
            int end;
            try (puts) {
                ordeal.inflict(fault);
                end = puts.tick();
            }
            LoadHistory history = puts.history();
            return new Failover.Run(
                    fault.toString(),
                    contender.name(),
                    Math.rint(history.longestPauseMillis(ordeal.faultFrom, end)),
                    Failover.toTenths(history.latencyMillis(ordeal.calmFrom, ordeal.faultFrom, 50)),
                    Failover.toTenths(history.latencyMillis(ordeal.faultFrom, end, 50)),
                    history.unanswered(ordeal.calmFrom, end));
        }
    }

    /** strace stops the process only at the calls that it delays. */
    private static List<String> withSlowSyncs(List<String> command) {
        String syncs = "fsync,fdatasync";
        Stream<String> strace = Stream.of(
                "strace",
                "--follow-forks",
                "--seccomp-bpf",
                "--output=/dev/null",
                "--trace=" + syncs,
                "--inject=" + syncs + ":delay_exit=" + SLOW_SYNC.toMillis() + "ms");
        return Stream.concat(strace, command.stream()).toList();
    }

    private void inflict(Fault fault) throws IOException, InterruptedException {
        switch (fault) {
            case KILL -> servers.kill(calmUnderLeader(servers::allBut));
            case FREEZE -> servers.freeze(calmUnderLeader(servers::allBut));
            case SLOW_DISK -> leadFromSlowDisk();
            case STAR -> cutAllButOneFollower(Network.CUT);
            case SILENT_STAR -> cutAllButOneFollower(Network.SILENCE);
            case CHASE -> chase();
        }
        if (fault != Fault.CHASE) pass(fault == Fault.STAR || fault == Fault.SILENT_STAR ? STAR_WATCH : WATCH);
    }

    /** Passes the calm spell with the writes aimed by who leads, and returns that member. */
    private int calmUnderLeader(IntFunction<List<Integer>> targets) throws InterruptedException {
        pass(warmup);
        int leader;
        do {
            leader = servers.leader();
            puts.aimAt(targets.apply(leader));
            calm(CALM);
        } while (servers.leader() != leader);
        return leader;
    }

    private void leadFromSlowDisk() throws InterruptedException {
        List<Integer> healthy = servers.allBut(SLOW_MEMBER);
        puts.aimAt(healthy);
        pass(warmup);
        if (servers.leader() == SLOW_MEMBER) servers.moveLeaderTo(healthy.get(0));
        calm(CALM);
        servers.moveLeaderTo(SLOW_MEMBER);
    }

    private void cutAllButOneFollower(Duration cut) throws InterruptedException {
        int hub = followerOf(calmUnderLeader(leader -> List.of(followerOf(leader))));
        servers.network().set((from, to) -> from == hub || to == hub ? Duration.ZERO : cut);
    }

    private int followerOf(int leader) {
        return servers.allBut(leader).get(0);
    }

    private void chase() throws InterruptedException {
        servers.network().set((from, to) -> ONE_WAY);
        pass(warmup.multipliedBy(FAR_FACTOR));
        calm(CALM.multipliedBy(FAR_FACTOR));
        for (int attack = 0; attack < ATTACKS; attack++) {
            int victim = servers.leader();
            servers.network().set((from, to) -> from == victim ? ONE_WAY.plus(ATTACK) : ONE_WAY);
            pass(ATTACK_PERIOD);
        }
    }

    private void calm(Duration time) throws InterruptedException {
        calmFrom = puts.tick() + 1;
        pass(time);
        faultFrom = puts.tick();
    }

    private static void pass(Duration time) throws InterruptedException {
        Thread.sleep(time.toMillis());
    }
}
