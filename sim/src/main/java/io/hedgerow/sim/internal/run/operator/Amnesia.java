package io.hedgerow.sim.internal.run.operator;

import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.internal.check.CheckedCluster;
import io.hedgerow.sim.internal.run.setup.Dice;
import io.hedgerow.sim.internal.run.setup.Groups;
import io.hedgerow.sim.internal.run.setup.Roster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Makes a member forget votes when that is most dangerous. A bare majority with it acknowledges a write. Then it forgets,
 * and is left with those who missed the write: if it votes, they are a majority that knows nothing of it.
 */
final class Amnesia {
    private final CheckedCluster checked;
    private final Roster roster;
    private final Groups groups;
    private final Worklist work;
    private final Dice dice;

    Amnesia(CheckedCluster checked, Roster roster, Groups groups, Worklist work, Dice dice) {
        this.checked = checked;
        this.roster = roster;
        this.groups = groups;
        this.work = work;
        this.dice = dice;
    }

    /** Runs {@code forget} while the member is down. */
    void strike(SimulatedMember member, Runnable forget) {
        List<SimulatedMember> others = roster.othersThan(member);
        others.retainAll(roster.holders());
        boolean aimed = dice.percent(65);
        List<SimulatedMember> absent = dice.some(aimed ? roster.tolerated() : 0, others);
        List<SimulatedMember> knowing = new ArrayList<>(aimed ? roster.othersThan(member) : List.of());
        knowing.removeAll(absent);

        work.then(() -> absent.forEach(each -> roster.holdDown(each.kill())));
        work.awaitWrites(absent + " are down");
        afterAWrite(() -> {
            knowing.forEach(each -> roster.holdDown(each.kill()));
            roster.holdDown(member.crash());
            forget.run();
        });
        work.then(() -> {
            absent.forEach(roster::release);
            roster.release(member);
        });
        if (!aimed) return;
        List<SimulatedMember> left = new ArrayList<>(absent);
        left.add(member);
        work.useFor(dice.millis(1_000, 3_000), left);
        work.then(() -> knowing.forEach(roster::release));
    }

    /** At once, before an idle log notes how far it is synced. */
    private void afterAWrite(Runnable action) {
        boolean[] done = new boolean[1];
        work.through(
                "one more write",
                member -> groups.handle(member, dice.pick(groups.names()))
                        .filter(group -> !done[0])
                        .map(group -> checked.submit(member, group, 0).thenApply(written -> {
                            done[0] = true;
                            checked.cluster().schedule(Duration.ZERO, action);
                            return true;
                        }))
                        .orElseGet(() -> CompletableFuture.completedFuture(done[0])));
    }
}
