package io.hedgerow.cli.measure;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.hedgerow.api.Protocol;
import io.hedgerow.sim.campaign.Campaign;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
        name = "sim",
        description = "Runs whole clusters under simulated faults, and checks every promise.",
        subcommands = {CapacityCommand.class, ZoneLossCommand.class})
public final class SimCommand implements Callable<Integer> {
    private static final String MIXED = "mixed";
    private static final int MAX_THREADS = 1024;
    private static final int TRACE_LINES = 60;
    private static final int LISTED_FAILURES = 20;

    @Spec
    @SuppressWarnings("NullAway.Init")
    private CommandSpec spec;

    @Option(
            names = "--protocol",
            paramLabel = "P",
            description = "quepaxa (the default), multi-paxos, raft, mencius, rabia, epaxos, or mixed to switch"
                    + " between them at random.")
    private String protocol = Protocol.QUEPAXA.toString();

    @Option(names = "--seeds", paramLabel = "N", description = "How many seeds to run (default: 300).")
    private long seeds = 300;

    @Option(names = "--first-seed", paramLabel = "F", description = "The first of them (default: 1).")
    private long firstSeed = 1;

    @Option(names = "--seed", paramLabel = "S", description = "Runs this seed alone.")
    private @Nullable Long seed;

    @Option(
            names = "--trace",
            description = "With --seed: writes the whole trace and the nodes' logs to standard error.")
    private boolean trace;

    @Option(names = "--threads", paramLabel = "T", description = "Seeds run at once (default: one for each processor).")
    private int threads = Math.min(MAX_THREADS, Runtime.getRuntime().availableProcessors());

    @Option(names = "--json", description = "Prints JSON alone on standard output.")
    private boolean json;

    @Override
    public Integer call() throws JsonProcessingException {
        List<Protocol> protocols = protocols();
        checkFlags();
        // Thousands of injected faults would each be logged, at more cost than the simulation.
        if (!trace) System.setProperty("org.slf4j.simpleLogger.log.io.hedgerow", "off");
        System.setProperty("org.slf4j.simpleLogger.showDateTime", "false");
        PrintWriter err = spec.commandLine().getErr();
        Campaign campaign = Campaign.run(protocols, first(), seed == null ? seeds : 1, threads, builder -> {
            if (trace) builder.trace(err::println);
        });
        PrintWriter out = spec.commandLine().getOut();
        if (json)
            out.println(new ObjectMapper().writerWithDefaultPrettyPrinter().writeValueAsString(summary(campaign)));
        else print(campaign, out);
        if (campaign.failures().isEmpty()) return ExitCode.OK;
        explain(campaign.failures(), protocols, err);
        return ExitCode.SOFTWARE;
    }

    private long first() {
        return Objects.requireNonNullElse(seed, firstSeed);
    }

    private List<Protocol> protocols() {
        if (protocol.equalsIgnoreCase(MIXED)) return List.of(Protocol.values());
        try {
            return List.of(Protocol.named(protocol));
        } catch (IllegalArgumentException unknown) {
            throw wrong(unknown.getMessage() + ", or " + MIXED);
        }
    }

    private void checkFlags() {
        for (String range : List.of("--seeds", "--first-seed")) {
            if (seed != null && spec.commandLine().getParseResult().hasMatchedOption(range)) {
                throw wrong("--seed runs one seed, so it cannot go with " + range);
            }
        }
        if (trace && seed == null) throw wrong("--trace needs --seed");
        if (seeds < 1) throw wrong("--seeds must be at least 1, not " + seeds);
        if (firstSeed > Long.MAX_VALUE - (seeds - 1)) throw wrong("the last seed would be over " + Long.MAX_VALUE);
        if (threads < 1 || threads > MAX_THREADS) throw wrong("--threads must be from 1 to 1024, not " + threads);
    }

    private ParameterException wrong(String why) {
        return new ParameterException(spec.commandLine(), why);
    }

    private Map<String, Object> summary(Campaign campaign) {
        Map<String, Object> summary = new LinkedHashMap<>();
        summary.put("protocol", protocol.toLowerCase(Locale.ROOT));
        summary.put("first_seed", first());
        summary.put("seeds", campaign.seeds());
        summary.put("violations", campaign.violations());
        summary.put("stalls", campaign.stalls());
        summary.put(
                "failed_seeds",
                campaign.failures().stream().map(Campaign.Failure::seed).toList());
        summary.put("acknowledged", campaign.acknowledged());
        summary.put("faults", campaign.faults());
        summary.put("simulated_seconds", campaign.simulatedTime().toSeconds());
        summary.put("seeds_by_founders", campaign.seedsBySize());
        summary.put("paths", campaign.counts());
        return summary;
    }

    private void print(Campaign campaign, PrintWriter out) {
        out.println("Paths reached:");
        campaign.counts().forEach((path, count) -> out.format(Locale.ROOT, "  %-36s %,12d%n", path, count));
        out.println("Seeds by number of founders: " + campaign.seedsBySize());
        out.format(
                Locale.ROOT,
                "Each seed averaged %.0f acknowledged commands and %.1f faults in %.1f simulated seconds.%n",
                (double) campaign.acknowledged() / campaign.seeds(),
                (double) campaign.faults() / campaign.seeds(),
                campaign.simulatedTime().toMillis() / 1000.0 / campaign.seeds());
        out.format(
                Locale.ROOT,
                "%s, seeds %d to %d: %d violations, %d stalls%n",
                protocol,
                first(),
                first() + campaign.seeds() - 1,
                campaign.violations(),
                campaign.stalls());
    }

    /** Runs are not traced, for speed, so the first that failed is run again. */
    private void explain(List<Campaign.Failure> failures, List<Protocol> protocols, PrintWriter err) {
        Campaign.Failure first = failures.get(0);
        if (!trace) {
            List<String> lines = new ArrayList<>();
            Campaign.run(protocols, first.seed(), 1, 1, builder -> builder.trace(lines::add));
            err.println("The trace of seed " + first.seed() + " ends, in simulated seconds:");
            lines.subList(Math.max(0, lines.size() - TRACE_LINES), lines.size()).forEach(err::println);
        }
        Throwable failure = first.cause();
        if (first.kind() == Campaign.Failure.Kind.EXCEPTION || failure.getCause() != null) failure.printStackTrace(err);
        failures.stream()
                .limit(LISTED_FAILURES)
                .forEach(failed -> err.println(
                        "seed " + failed.seed() + ": " + failed.cause().getMessage()));
        err.println("For all of it: hedgerow sim --protocol " + protocol + " --seed " + first.seed() + " --trace");
    }
}
