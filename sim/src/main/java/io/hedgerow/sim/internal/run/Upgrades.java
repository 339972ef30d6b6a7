package io.hedgerow.sim.internal.run;

import io.hedgerow.api.Cluster;
import io.hedgerow.api.FormatLevel;
import io.hedgerow.api.Member;
import io.hedgerow.api.RejectedException;
import io.hedgerow.internal.wire.Levels;
import io.hedgerow.internal.wire.UnknownFormatException;
import io.hedgerow.sim.SimulatedCluster;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.internal.check.CheckedCluster;
import io.hedgerow.sim.internal.check.Violation;
import io.hedgerow.sim.internal.run.setup.Dice;
import io.hedgerow.sim.internal.run.setup.Roster;
import io.hedgerow.sim.internal.run.setup.Settings;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * A cluster that begins at the first format level. Its members go to the newest release and back, older ones join, and
 * the level is raised, all with no regard for what else goes on.
 */
final class Upgrades implements Activity {
    private final CheckedCluster checked;
    private final SimulatedCluster cluster;
    private final Roster roster;
    private final Settings settings;
    private final Consumer<String> count;
    private final Dice dice;
    private final boolean downgrades;
    private final boolean waitsForFounding;

    /** Raises that were not rejected, and upgrades of founders that may yet found at the newest level. */
    private int reasonsToRise;

    private int level = Levels.FIRST;
    private boolean founded;
    private boolean stopped;

    Upgrades(CheckedCluster checked, Roster roster, Settings settings, Consumer<String> count) {
        this.checked = checked;
        this.roster = roster;
        this.settings = settings;
        this.count = count;
        cluster = checked.cluster();
        dice = new Dice(cluster.random("upgrades"));
        downgrades = dice.percent(70);
        waitsForFounding = dice.percent(85);
        List<SimulatedMember> founders = roster.members();
        dice.some(dice.between(1, founders.size()), founders).forEach(old -> old.newestLevel(Levels.FIRST));
        roster.expectFoundingAtFirstLevel();
        if (downgrades)
            roster.expectOldReleases(newcomer -> newcomer.newestLevel(dice.percent(50) ? Levels.FIRST : Levels.NEWEST));
        roster.excuse(this::isPinned);
    }

    @Override
    public void start() {
        cluster.schedule(dice.millis(50, 1_000), () -> {
            if (stopped) return;
            if (isFounded() || !waitsForFounding) act();
            start();
        });
    }

    /** Once a member may have pinned the newest level, those that lack it can be shut out. */
    @Override
    public void stop() {
        stopped = true;
        if (reasonsToRise > 0) upgradeAll();
    }

    /** With every member up and upgraded, nothing may stand in the way of a raise. */
    @Override
    public void conclude(Finale finale) {
        SimulatedMember member = dice.pick(roster.members());
        long listed = member.node().cluster().members().stream()
                .filter(Member::started)
                .count();
        if (listed > roster.members().size() || dice.percent(50)) return;
        upgradeAll();
        roster.members().forEach(roster::revive);
        finale.demandSuccess("no success with", List.of(new Retried("the raise", () -> raise(member))));
        finale.demandProgress();
        finale.demandSuccess(
                "no format level from",
                roster.members().stream()
                        .map(each -> new Retried(each.name(), () -> look(each)))
                        .toList());
    }

    private boolean isFounded() {
        founded |= roster.running().stream()
                .anyMatch(member -> member.node().cluster().id() != 0);
        return founded;
    }

    private void act() {
        SimulatedMember member = dice.pick(roster.staying());
        switch (dice.between(0, 5)) {
            case 0 -> install(member, Levels.NEWEST);
            case 1 -> downgrade(member);
            case 2 -> upgradeAll();
            case 3 -> {
                if (member.isRunning()) look(member);
            }
            default -> {
                if (member.isRunning()) raiseAmidDowngrade(member);
            }
        }
    }

    private void raiseAmidDowngrade(SimulatedMember through) {
        raise(through);
        if (dice.percent(50)) return;
        long spanMicros = 5_000 + 10 * settings.latency().toNanos() / 1000;
        cluster.schedule(dice.micros(spanMicros / 100, spanMicros), () -> downgrade(dice.pick(roster.staying())));
    }

    private void upgradeAll() {
        cluster.members().forEach(member -> install(member, Levels.NEWEST));
    }

    private void downgrade(SimulatedMember member) {
        if (downgrades && !stopped) install(member, Levels.FIRST);
    }

    private void install(SimulatedMember member, int newest) {
        if (member.newestLevel() == newest) return;
        if (!isFounded()) reasonsToRise++;
        count.accept(newest == Levels.FIRST ? "level.downgrade" : "level.upgrade");
        cluster.note(member.name(), "gets a release that knows level " + newest);
        roster.reviveAfter(dice.millis(1, 300), member.newestLevel(newest).kill());
    }

    /** An older release may refuse a directory only after a raise was begun. The newest is then put back. */
    private boolean isPinned(SimulatedMember member, Throwable cause) {
        if (!(cause instanceof UnknownFormatException) || reasonsToRise == 0) return false;
        if (member.newestLevel() != Levels.NEWEST) count.accept("level.downgrade_refused");
        member.newestLevel(Levels.NEWEST);
        return true;
    }

    private CompletableFuture<FormatLevel> raise(SimulatedMember through) {
        reasonsToRise++;
        CompletableFuture<FormatLevel> call = checked.watch(
                through, "raise of the level", through.node().cluster().raiseFormatLevel());
        call.whenComplete((raised, failure) -> {
            if (failure == null) learn(raised.current());
            if (failure instanceof RejectedException) {
                reasonsToRise--;
                count.accept("level.raise_refused");
            }
        });
        return call;
    }

    private CompletableFuture<?> look(SimulatedMember member) {
        int known = level;
        Cluster admin = member.node().cluster();
        return admin.freshMembers().thenCompose(fresh -> admin.formatLevel()).thenAccept(seen -> {
            if (seen.current() < known) broken(member + " shows level " + seen.current() + " after " + known);
            learn(seen.current());
        });
    }

    private void learn(int current) {
        if (current <= level) return;
        level = current;
        count.accept("level.raised");
        if (reasonsToRise == 0) broken("the level is " + current + ", though nobody asked for it");
        for (SimulatedMember member : roster.staying()) {
            boolean seated = member.isRunning() && member.node().ready().isDone();
            if (seated && member.newestLevel() < current)
                broken("the level is " + current + ", which " + member + " lacks");
        }
    }

    private void broken(String what) {
        checked.report(new Violation(Violation.Promise.LEVELS, what));
    }
}
