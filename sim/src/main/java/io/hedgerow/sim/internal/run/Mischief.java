package io.hedgerow.sim.internal.run;

import io.hedgerow.internal.consensus.Tuning;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.sim.SimulatedMember;
import io.hedgerow.sim.internal.rules.Meddler;
import io.hedgerow.sim.internal.run.setup.Dice;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** A run's meddling with its cores: which optimisations they use, which messages they lose, and which return. */
final class Mischief {
    private interface Loss {
        boolean hits(String sender, String receiver, String kind);
    }

    /** Old messages are most likely to pass for new ones while a core's numbers start afresh. */
    private static final int FRESH_STEPS = 12;

    private final Dice dice;
    private final boolean ownWays;
    private final UnaryOperator<Tuning> common;
    private final int stragglerPercent;
    private final List<Loss> losses = new ArrayList<>();
    private long stragglers;
    private boolean over;

    Mischief(Dice dice) {
        this.dice = dice;
        ownWays = dice.percent(25);
        common = retuning();
        stragglerPercent = dice.pick(List.of(0, 0, 5, 25));
    }

    /** Call it once for each computer. */
    Meddler meddlerFor(String computer) {
        UnaryOperator<Tuning> retuning = ownWays ? retuning() : common;
        return new Meddler() {
            @Override
            public Tuning retune(Tuning given) {
                return retuning.apply(given);
            }

            @Override
            public boolean loses(String sender, String kind) {
                for (Loss loss : losses) {
                    if (!over && loss.hits(sender, computer, kind)) return true;
                }
                return false;
            }

            @Override
            public List<Integer> stragglers(int available, int steps) {
                return chooseStragglers(available, steps);
            }
        };
    }

    /** Has the members lose the same random part of the kinds of message, until the result is run. */
    Runnable deafen(List<SimulatedMember> members) {
        int percent = dice.between(15, 50);
        Map<String, Boolean> lost = new HashMap<>();
        List<String> deaf = members.stream().map(SimulatedMember::name).toList();
        return begin((sender, receiver, kind) ->
                deaf.contains(receiver) && lost.computeIfAbsent(kind, any -> dice.percent(percent)));
    }

    /** Parts these members' cores from the others until the result is run. Their nodes stay in touch, and catch up. */
    Runnable shun(List<SimulatedMember> members, boolean bothWays) {
        List<String> side = members.stream().map(SimulatedMember::name).toList();
        return begin((sender, receiver, kind) ->
                side.contains(sender) != side.contains(receiver) && (bothWays || side.contains(sender)));
    }

    private Runnable begin(Loss loss) {
        losses.add(loss);
        return () -> losses.remove(loss);
    }

    void end() {
        over = true;
    }

    /** How many old messages have been delivered again. */
    long stragglers() {
        return stragglers;
    }

    private List<Integer> chooseStragglers(int available, int steps) {
        if (over || stragglerPercent == 0 || available == 0) return List.of();
        // Rare otherwise, since each may be answered, and the answer is a step of another core.
        if (!dice.percent(stragglerPercent) || (steps > FRESH_STEPS && !dice.percent(5))) return List.of();
        List<Integer> all = IntStream.range(0, available).boxed().toList();
        List<Integer> chosen = dice.some(dice.between(1, available), all);
        stragglers += chosen.size();
        return chosen;
    }

    /** Members may differ in all of these without harm, so in some runs they do. */
    private UnaryOperator<Tuning> retuning() {
        int pageBytes = dice.percent(50) ? Value.FULL_BYTES : (int) dice.scale(50, 2_000);
        boolean contrary = ownWays && dice.percent(50);
        long patience = ownWays ? dice.scale(50, 150) : 100;
        return given -> new Tuning(
                given.hedgingDelayNanos(),
                given.electionTimeoutNanos() * patience / 100,
                given.agreeOnIds() != contrary,
                pageBytes);
    }
}
