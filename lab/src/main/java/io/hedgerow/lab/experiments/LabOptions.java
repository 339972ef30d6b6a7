package io.hedgerow.lab.experiments;

import io.hedgerow.api.Protocol;
import io.hedgerow.lab.testbed.OpenLoop;
import io.hedgerow.lab.testbed.Setup;
import io.hedgerow.lab.testbed.Sites;
import io.hedgerow.planner.RoundTrips;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * How to run an experiment.
 *
 * @param real whether to use real sockets, disks and time in place of the simulator
 * @param exact whether a simulation submits every command singly, and not in {@linkplain OpenLoop#bundleAbove bundles}
 * @param wan the wide-area network, with one member at each site; empty for the built-in one
 * @param loads commands a second, in place of the experiment's own; empty to keep those
 * @param scenario words that the name of a scenario must contain for it to run; empty for all
 * @param window how long to measure each point; empty for the experiment's own time
 * @param runs how often to repeat everything, each time with the next seed
 * @param tempParent where real members keep their data meanwhile
 */
public record LabOptions(
        boolean real,
        boolean exact,
        Optional<RoundTrips> wan,
        List<Protocol> protocols,
        List<Integer> loads,
        String scenario,
        Optional<Duration> window,
        int commandBytes,
        int runs,
        long seed,
        Path tempParent) {

    public static final int MIN_SITES = 3;
    public static final int MAX_SITES = 13;

    /** The share at which the QuePaxa paper measured EPaxos. */
    static final double EPAXOS_CONFLICTS = 0.02;

    public LabOptions {
        int sites = wan.map(RoundTrips::size).orElse(MIN_SITES);
        if (sites < MIN_SITES || sites > MAX_SITES) {
            throw new IllegalArgumentException(
                    "an experiment needs " + MIN_SITES + " to " + MAX_SITES + " sites, not " + sites);
        }
    }

    boolean bundles() {
        return !real && !exact;
    }

    RoundTrips regions() {
        return wan.orElseGet(Sites::fiveRegions);
    }

    List<Integer> loadsOr(Integer... defaults) {
        return loads.isEmpty()
                ? List.of(defaults)
                : loads.stream().distinct().sorted().toList();
    }

    /** The load of an experiment that does not sweep it. */
    int loadOr(int standard) {
        if (loads.size() > 1) throw new IllegalArgumentException("this experiment takes one load, not " + loads);
        return loadsOr(standard).get(0);
    }

    Duration windowOr(Duration standard) {
        return window.orElse(standard);
    }

    /** A setup for each chosen protocol. */
    List<Setup> setups(RoundTrips sites) {
        return protocols.stream()
                .distinct()
                .map(protocol -> Setup.of(sites, protocol))
                .map(setup -> setup.protocol() == Protocol.EPAXOS ? setup.withConflicts(EPAXOS_CONFLICTS) : setup)
                .toList();
    }

    /** The same, and one more for QuePaxa with batch ids switched off. */
    List<Setup> setupsWithAndWithoutIds(RoundTrips sites) {
        List<Setup> setups = new ArrayList<>(setups(sites));
        if (protocols.contains(Protocol.QUEPAXA)) {
            setups.add(Setup.of(sites, Protocol.QUEPAXA).withoutIds());
        }
        return setups;
    }

    List<Trial> chosenOf(List<Trial> trials) {
        String words = scenario.toLowerCase(Locale.ROOT);
        // One name may begin another, so a whole name stands for itself alone.
        boolean whole = trials.stream().anyMatch(trial -> trial.scenario().equalsIgnoreCase(words));
        List<Trial> chosen = trials.stream()
                .filter(trial -> whole
                        ? trial.scenario().equalsIgnoreCase(words)
                        : trial.scenario().toLowerCase(Locale.ROOT).contains(words))
                .toList();
        if (!chosen.isEmpty()) return chosen;
        throw new IllegalArgumentException("no scenario has '" + scenario + "' in its name; there are: "
                + trials.stream().map(Trial::scenario).distinct().collect(Collectors.joining("; ")));
    }

    /** Real time is dear, so a real run takes only the two ends and the middle of a sweep. */
    <T> List<T> thinned(List<T> sweep) {
        return real ? List.of(sweep.get(0), sweep.get(sweep.size() / 2), sweep.get(sweep.size() - 1)) : sweep;
    }
}
