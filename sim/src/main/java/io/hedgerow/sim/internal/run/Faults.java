package io.hedgerow.sim.internal.run;

import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.hardware.Link;
import io.hedgerow.sim.internal.run.setup.Dice;
import io.hedgerow.sim.internal.run.setup.Roster;
import io.hedgerow.sim.internal.run.setup.Settings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;

/**
 * The passing troubles, which destroy nothing that was synced and so may strike any number of members at once. Each run
 * uses a random part of them, so that some runs go deep into what others never meet.
 */
final class Faults {
    /** One kind of trouble. */
    enum Kind {
        POWER_CUT,
        KILL,
        BLACKOUT,
        INTERRUPTED_WRITE,
        PARTITION,
        ONE_WAY_PARTITION,
        PARTIAL_PARTITION,
        RESET,
        MANGLING,
        SLOW_THREADS,
        SLOW_LINKS,
        FREEZE,
        CLOCK_DRIFT,
        FULL_DISK,
        FAILED_SYNC
    }

    private final SimulatedCluster cluster;
    private final Roster roster;
    private final Workload workload;
    private final Settings settings;
    private final Consumer<String> count;
    private final Dice dice;
    private final List<Kind> kinds;
    private final Cuts cuts;
    private final long longestPauseMillis;
    private boolean over;

    Faults(SimulatedCluster cluster, Roster roster, Workload workload, Settings settings, Consumer<String> count) {
        this.cluster = cluster;
        this.roster = roster;
        this.workload = workload;
        this.settings = settings;
        this.count = count;
        dice = new Dice(cluster.random("faults"));
        cuts = new Cuts(cluster);
        kinds = dice.someFew(List.of(Kind.values()));
        longestPauseMillis = dice.scale(1_000, 6_000);
    }

    void start() {
        cluster.schedule(dice.millis(30, longestPauseMillis), () -> {
            if (over) return;
            // Faults find most when they land on work that is under way.
            workload.burst();
            cluster.schedule(dice.micros(10, 100 + 8 * settings.latency().toNanos() / 1000), this::strike);
            start();
        });
    }

    /** Ends every trouble, and starts every member. */
    void end() {
        over = true;
        cuts.end();
        for (Link link : cuts.links()) link.mangle(0);
        for (SimulatedMember member : cluster.members()) {
            member.thaw().computer().stalls(0, Duration.ZERO).disk().heal();
            roster.revive(member);
        }
    }

    private void strike() {
        if (over) return;
        Kind kind = dice.pick(kinds);
        SimulatedMember victim = dice.pick(roster.processes());
        count.accept("fault." + kind.name().toLowerCase(Locale.ROOT));
        switch (kind) {
            case POWER_CUT -> roster.reviveAfter(spell(), victim.crash());
            case KILL -> roster.reviveAfter(spell(), victim.kill());
            case BLACKOUT ->
                roster.processes().forEach(member -> roster.reviveAfter(dice.millis(1, 500), member.crash()));
            case INTERRUPTED_WRITE -> victim.disk().interruptAfter((int) dice.scale(1, 40), () -> fell(victim));
            case PARTITION -> partition();
            case ONE_WAY_PARTITION -> blockOneWay(victim);
            case PARTIAL_PARTITION -> blockSome();
            case RESET -> reset();
            case MANGLING -> mangle();
            case SLOW_THREADS -> slowDown(victim);
            case SLOW_LINKS -> delay(victim);
            case FREEZE -> cluster.schedule(spell(), victim.freeze()::thaw);
            case CLOCK_DRIFT -> drift();
            case FULL_DISK -> fill(victim);
            case FAILED_SYNC -> victim.disk().failNextSync();
        }
    }

    private Duration spell() {
        return dice.percent(30) ? dice.millis(1, 100) : dice.millis(100, 3_000);
    }

    private void fell(SimulatedMember victim) {
        roster.reviveAfter(spell(), dice.percent(70) ? victim.crash() : victim.kill());
    }

    private void partition() {
        List<SimulatedMember> members = roster.processes();
        block(Cuts.between(dice.some(dice.between(1, (members.size() + 1) / 2), members), cluster.members(), true));
    }

    private void blockOneWay(SimulatedMember victim) {
        List<SimulatedMember> alone = List.of(victim);
        List<SimulatedMember> all = cluster.members();
        block(dice.percent(50) ? Cuts.between(alone, all, false) : Cuts.between(all, alone, false));
    }

    private void blockSome() {
        List<Cuts.Route> routes = new ArrayList<>();
        for (SimulatedMember member : dice.some(dice.between(1, roster.members().size()), roster.members())) {
            routes.addAll(Cuts.between(List.of(member), List.of(dice.pick(roster.processes())), dice.percent(70)));
        }
        block(routes);
    }

    private void block(List<Cuts.Route> routes) {
        cuts.block(routes, spell(), dice.percent(30));
    }

    /** Too short for anybody to give up on the member, so that what it said arrives after the others have moved on. */
    private void delay(SimulatedMember victim) {
        List<SimulatedMember> hearers =
                dice.some(dice.between(1, roster.members().size()), roster.members());
        for (SimulatedMember hearer : hearers) {
            if (hearer != victim) cuts.block(List.of(new Cuts.Route(victim, hearer)), dice.millis(10, 900), false);
        }
    }

    private void reset() {
        cluster.note("net", "resets connections");
        for (Link link : cuts.links()) {
            if (dice.percent(30)) link.resetConnections();
        }
    }

    private void mangle() {
        double chance = dice.scale(2, 40) / 100.0;
        cluster.note("net", "loses, repeats or delays a share of " + chance);
        List<Link> links = cuts.links();
        links.forEach(link -> link.mangle(chance));
        cluster.schedule(spell(), () -> {
            cluster.note("net", "is orderly again");
            links.forEach(link -> link.mangle(0));
        });
    }

    private void slowDown(SimulatedMember victim) {
        cluster.note(victim.name(), "has threads that stall");
        victim.computer().stalls(dice.scale(5, 50) / 100.0, dice.millis(2, 200));
        cluster.schedule(spell(), () -> victim.computer().stalls(0, Duration.ZERO));
    }

    private void drift() {
        cluster.note("all", "clocks drift");
        for (SimulatedMember member : roster.members()) member.computer().clockDrift(dice.between(-1, 1) / 100.0);
    }

    private void fill(SimulatedMember victim) {
        victim.disk().fill();
        cluster.schedule(spell().multipliedBy(2), victim.disk()::freeSpace);
    }
}
