package io.hedgerow.lab.experiments;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/**
 * Whom a random attacker delays, in turn. It goes through every largest minority once before it repeats any, and each run
 * carries on where the last one ended. Who is attacked matters more to latency than the load does, so every load and
 * every protocol must meet the same victims.
 */
final class Victims {
    private final List<List<Integer>> minorities = new ArrayList<>();
    private final int periodsPerRun;

    Victims(int members, int periodsPerRun, long seed) {
        this.periodsPerRun = periodsPerRun;
        for (int set = 0; set < (1 << members); set++) {
            BitSet chosen = BitSet.valueOf(new long[] {set});
            if (chosen.cardinality() == (members - 1) / 2)
                minorities.add(chosen.stream().boxed().toList());
        }
        Collections.shuffle(minorities, new Random(seed));
    }

    /** Runs count from 1 and periods from 0. Period -1 comes before the measurement. */
    List<Integer> in(int run, int period) {
        return minorities.get(Math.floorMod((run - 1) * periodsPerRun + period, minorities.size()));
    }

    int runsToCoverAll() {
        return (minorities.size() + periodsPerRun - 1) / periodsPerRun;
    }
}
