package io.hedgerow.sim.broken;

import io.hedgerow.api.Protocol;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Breaks one rule at a time, and looks for what notices. A failure counts only if the intact build does not have it. */
final class Hunt {
    /**
     * What noticed.
     *
     * @param seed the first that did, or 0
     * @param failure empty if neither a seed nor the rule's script did
     */
    record Finding(Rule rule, long seed, String failure) {
        boolean bySeed() {
            return seed != 0;
        }

        boolean isCaught() {
            return !failure.isEmpty();
        }

        @Override
        public String toString() {
            String by = bySeed() ? "seed " + seed : isCaught() ? "script" : "NOT CAUGHT";
            String how = bySeed() ? failure.lines().findFirst().orElse("") : rule.script();
            return "%-36s %-10s %s".formatted(rule, by, how);
        }
    }

    private record Run(long seed, List<Protocol> protocols) {}

    private final Breaker breaker = new Breaker();
    private final Build intact = new Build(Map.of());
    private final Map<Run, Boolean> clean = new ConcurrentHashMap<>();
    private final long firstSeed;
    private final int seeds;

    Hunt(long firstSeed, int seeds) {
        this.firstSeed = firstSeed;
        this.seeds = seeds;
    }

    Finding breakRule(Rule rule) {
        Build broken = new Build(breaker.compile(rule));
        for (long seed = firstSeed; seed < firstSeed + seeds; seed++) {
            Optional<String> failure = broken.runSeed(seed, rule.protocols());
            if (failure.isPresent() && isClean(new Run(seed, rule.protocols()))) {
                return new Finding(rule, seed, failure.get());
            }
        }
        boolean scripted =
                !rule.script().isEmpty() && intact.runScript(rule.script()).isEmpty();
        return new Finding(rule, 0, scripted ? broken.runScript(rule.script()).orElse("") : "");
    }

    private boolean isClean(Run run) {
        return clean.computeIfAbsent(
                run, any -> intact.runSeed(run.seed, run.protocols).isEmpty());
    }
}
