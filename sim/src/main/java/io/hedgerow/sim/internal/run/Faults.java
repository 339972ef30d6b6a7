package io.hedgerow.sim.internal.run;

import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.hardware.Link;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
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
        AMBUSH,
        PARTITION,
        ONE_WAY_PARTITION,
        PARTIAL_PARTITION,
        RESET,
        MANGLING,
        SLOW_THREADS,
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
    private final Map<String, Integer> sightings = new HashMap<>();
    private boolean ambushing;
    private boolean over;

    Faults(SimulatedCluster cluster, Roster roster, Workload workload, Settings settings, Consumer<String> count) {
        this.cluster = cluster;
        this.roster = roster;
        this.workload = workload;
        this.settings = settings;
        this.count = count;
        dice = new Dice(cluster.random("faults"));
        kinds = dice.some(dice.between(2, Kind.values().length), List.of(Kind.values()));
        cluster.onEvent(this::springAmbush);
    }

    void start() {
        cluster.schedule(dice.millis(30, 2_500), () -> {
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
        cluster.heal();
        for (Link link : links()) link.mangle(0);
        for (SimulatedMember member : cluster.members()) {
            member.thaw().computer().stalls(0, Duration.ZERO).disk().heal();
            roster.revive(member);
        }
    }

    private void strike() {
        if (over) return;
        Kind kind = dice.pick(kinds);
        SimulatedMember victim = dice.pick(roster.members());
        count.accept("fault." + kind.name().toLowerCase(Locale.ROOT));
        switch (kind) {
            case POWER_CUT -> roster.reviveAfter(spell(), victim.crash());
            case KILL -> roster.reviveAfter(spell(), victim.kill());
            case BLACKOUT ->
                roster.members().forEach(member -> roster.reviveAfter(dice.millis(1, 500), member.crash()));
            case INTERRUPTED_WRITE -> victim.disk().interruptAfter((int) dice.scale(1, 40), () -> fell(victim));
            case AMBUSH -> ambushing = true;
            case PARTITION -> partition();
            case ONE_WAY_PARTITION -> blockOneWay(victim);
            case PARTIAL_PARTITION -> blockSome();
            case RESET -> reset();
            case MANGLING -> mangle();
            case SLOW_THREADS -> slowDown(victim);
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

    /** Strikes a member just as it takes a path that has been rare in this run. */
    private void springAmbush(SimulatedMember member, String event) {
        int seen = sightings.merge(event, 1, Integer::sum);
        if (!ambushing || dice.between(0, seen * seen) > 1) return;
        ambushing = false;
        cluster.schedule(dice.micros(1, 5_000), () -> {
            if (over) return;
            if (dice.percent(70)) fell(member);
            else block(linksBetween(List.of(member), cluster.members(), true));
        });
    }

    private void partition() {
        List<SimulatedMember> members = roster.members();
        block(linksBetween(dice.some(dice.between(1, (members.size() + 1) / 2), members), cluster.members(), true));
    }

    private void blockOneWay(SimulatedMember victim) {
        List<SimulatedMember> alone = List.of(victim);
        List<SimulatedMember> all = cluster.members();
        block(dice.percent(50) ? linksBetween(alone, all, false) : linksBetween(all, alone, false));
    }

    private void blockSome() {
        List<Route> routes = new ArrayList<>();
        for (SimulatedMember member : dice.some(dice.between(1, roster.members().size()), roster.members())) {
            routes.addAll(linksBetween(List.of(member), List.of(dice.pick(roster.members())), dice.percent(70)));
        }
        block(routes);
    }

    private void block(List<Route> routes) {
        cluster.note("net", "blocks " + routes);
        for (Route route : routes) link(route).block();
        cluster.schedule(spell(), () -> {
            if (over) return;
            cluster.note("net", "unblocks " + routes);
            boolean reset = dice.percent(30);
            for (Route route : routes) {
                if (reset) link(route).resetConnections();
                link(route).unblock();
            }
        });
    }

    private void reset() {
        cluster.note("net", "resets connections");
        for (Link link : links()) {
            if (dice.percent(30)) link.resetConnections();
        }
    }

    private void mangle() {
        double chance = dice.scale(2, 40) / 100.0;
        cluster.note("net", "loses, repeats or delays a share of " + chance);
        List<Link> links = links();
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

    private record Route(SimulatedMember from, SimulatedMember to) {
        @Override
        public String toString() {
            return from + ">" + to;
        }
    }

    /** The routes from one side to the other; whoever is on both counts as on the smaller. */
    private static List<Route> linksBetween(List<SimulatedMember> from, List<SimulatedMember> to, boolean andBack) {
        List<Route> routes = new ArrayList<>();
        for (SimulatedMember sender : from) {
            for (SimulatedMember receiver : to) {
                if (from.size() <= to.size() ? from.contains(receiver) : to.contains(sender)) continue;
                routes.add(new Route(sender, receiver));
                if (andBack) routes.add(new Route(receiver, sender));
            }
        }
        return routes;
    }

    private Link link(Route route) {
        return cluster.link(route.from.name(), route.to.name());
    }

    private List<Link> links() {
        List<Link> links = new ArrayList<>();
        for (SimulatedMember from : cluster.members()) {
            for (SimulatedMember to : cluster.members()) {
                if (from != to) links.add(cluster.link(from.name(), to.name()));
            }
        }
        return links;
    }
}
