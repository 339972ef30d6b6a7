package io.hedgerow.sim.internal.run;

import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.internal.run.setup.Dice;
import io.hedgerow.sim.internal.run.setup.Roster;
import io.hedgerow.sim.internal.run.setup.Settings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;

/** What an {@link Ambush} does to its victim. Blows are short, so that a run has time for the next. */
final class Blows {
    /** One kind of blow. */
    enum Kind {
        /** Its power fails, and returns soon. */
        BOUNCE,
        /** So does that of every member, which leaves only what was synced. */
        BOUNCE_ALL,
        /** Its power fails within its next few writes and syncs. */
        TORN_WRITE,
        /** It is killed, or its sync fails, and just after the restart its power fails too. */
        SECOND_DEATH,
        /** It works on for a moment, while only some hear it, and then it dies. */
        HALF_HEARD,
        /** It is cut off, with at most a minority, until after the others have moved on. */
        LEFT_BEHIND,
        /** The same, but only for its cores, so that it learns what the others decide against its own votes. */
        SHUNNED,
        /** It freezes until after the others have moved on. */
        LONG_PAUSE,
        /** Most members lose some kinds of message, while the lead changes hands. */
        SELECTIVE_HEARING
    }

    /** The blows that leave members with votes for different values. */
    private static final List<Kind> DIVISIVE =
            List.of(Kind.HALF_HEARD, Kind.LEFT_BEHIND, Kind.SHUNNED, Kind.SELECTIVE_HEARING);

    private final SimulatedCluster cluster;
    private final Roster roster;
    private final Steering steering;
    private final Mischief mischief;
    private final Settings settings;
    private final Consumer<String> count;
    private final Dice dice;
    private final Cuts cuts;
    private final List<Kind> kinds;
    private boolean over;

    Blows(
            SimulatedCluster cluster,
            Roster roster,
            Steering steering,
            Mischief mischief,
            Settings settings,
            Consumer<String> count) {
        this.cluster = cluster;
        this.roster = roster;
        this.steering = steering;
        this.mischief = mischief;
        this.settings = settings;
        this.count = count;
        dice = new Dice(cluster.random("blows"));
        cuts = new Cuts(cluster);
        kinds = dice.someFew(settings.duels() ? DIVISIVE : List.of(Kind.values()));
    }

    void strike(SimulatedMember victim) {
        Kind kind = dice.pick(kinds);
        count.accept("fault." + kind.name().toLowerCase(Locale.ROOT));
        switch (kind) {
            case BOUNCE -> bounce(victim);
            case BOUNCE_ALL -> roster.processes().forEach(this::bounce);
            case TORN_WRITE -> victim.disk().interruptAfter(dice.between(1, 6), () -> bounce(victim));
            case SECOND_DEATH -> dieTwice(victim);
            case HALF_HEARD -> dieHalfHeard(victim);
            case LEFT_BEHIND -> leaveBehind(victim);
            case SHUNNED -> shun(victim);
            case LONG_PAUSE -> cluster.schedule(untilMovedOn(), victim.freeze()::thaw);
            case SELECTIVE_HEARING -> hearSelectively(victim);
        }
    }

    void end() {
        over = true;
        cuts.end();
    }

    private void bounce(SimulatedMember victim) {
        if (!over) roster.reviveAfter(dice.millis(1, 300), victim.crash());
    }

    private void dieTwice(SimulatedMember victim) {
        if (dice.percent(50)) victim.disk().failNextSync();
        else victim.disk().interruptAfter(dice.between(1, 3), victim::kill);
        cluster.schedule(dice.millis(5, 100), () -> {
            if (over) return;
            roster.revive(victim);
            cluster.schedule(dice.millis(1, 300), () -> bounce(victim));
        });
    }

    private void dieHalfHeard(SimulatedMember victim) {
        List<SimulatedMember> others = new ArrayList<>(roster.processes());
        others.remove(victim);
        List<Cuts.Route> routes = new ArrayList<>();
        int hearers = dice.between(0, others.size() / 2);
        boolean deaf = dice.percent(50);
        for (SimulatedMember other : dice.some(others.size(), others)) {
            if (hearers-- <= 0) routes.add(new Cuts.Route(victim, other));
            else if (deaf) routes.add(new Cuts.Route(other, victim));
        }
        Duration lastWords = dice.millis(2, 30).plus(settings.latency().multipliedBy(dice.between(1, 10)));
        press(victim);
        cluster.schedule(lastWords, () -> {
            if (!over) roster.reviveAfter(dice.millis(10, 1_000), victim.kill());
        });
        cuts.block(routes, lastWords, true);
    }

    private void leaveBehind(SimulatedMember victim) {
        List<Cuts.Route> routes = Cuts.between(minorityWith(victim), cluster.members(), dice.percent(70));
        cuts.block(routes, untilMovedOn(), dice.percent(30));
        pressBothSides(victim);
    }

    private void shun(SimulatedMember victim) {
        cluster.schedule(untilMovedOn(), mischief.shun(minorityWith(victim), dice.percent(50)));
        pressBothSides(victim);
    }

    private void pressBothSides(SimulatedMember victim) {
        press(victim);
        cluster.schedule(dice.millis(1, 200), () -> {
            if (over) return;
            press(dice.pick(roster.members()));
            if (dice.percent(50)) steering.transferNow();
        });
    }

    private List<SimulatedMember> minorityWith(SimulatedMember victim) {
        List<SimulatedMember> side = new ArrayList<>(List.of(victim));
        SimulatedMember companion = dice.pick(roster.members());
        if (companion != victim && roster.members().size() >= 5 && dice.percent(50)) side.add(companion);
        return side;
    }

    private void hearSelectively(SimulatedMember victim) {
        List<SimulatedMember> members = roster.members();
        Duration spell = dice.millis(30, 500).plus(settings.latency().multipliedBy(20));
        cluster.schedule(
                spell, mischief.deafen(dice.some(dice.between((members.size() + 1) / 2, members.size()), members)));
        press(victim);
        for (int left = dice.between(0, 3); left > 0; left--) {
            cluster.schedule(spell.multipliedBy(dice.between(1, 110)).dividedBy(100), () -> {
                if (over) return;
                steering.transferNow();
                press(dice.pick(roster.members()));
            });
        }
    }

    /** Gives the victim work for a few slots, so that it has votes which the others lack. */
    private void press(SimulatedMember victim) {
        for (int left = dice.between(1, 3); left > 0; left--) {
            cluster.schedule(dice.micros(10, 2_000 + settings.latency().toNanos() / 1000), () -> {
                if (!over) steering.writeAndReadOn(victim);
            });
        }
    }

    private Duration untilMovedOn() {
        return settings.electionTimeout().multipliedBy(dice.between(10, 40)).dividedBy(10);
    }
}
