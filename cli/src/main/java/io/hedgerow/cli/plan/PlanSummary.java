package io.hedgerow.cli.plan;

import io.hedgerow.planner.Design;
import io.hedgerow.planner.Forecast;
import io.hedgerow.planner.MachineCosts;
import io.hedgerow.planner.Plan;
import io.hedgerow.planner.Plan.Loss;
import io.hedgerow.planner.Plan.Option;
import io.hedgerow.planner.Plan.Outcome;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A plan in words and tables, for the terminal and the HTML report alike.
 *
 * @param leftOut a sentence for each site of the table of round trips that was passed over
 */
record PlanSummary(Plan plan, List<String> leftOut) {
    static final String SATURATED = "saturated";
    static final String UNAVAILABLE = "no quorum";
    static final String NO_LEADER = "every voter";
    static final String MS = " ms";

    private static final int MOST_LEFT_OUT_SHOWN = 10;

    record Table(List<String> header, List<List<String>> rows) {}

    String setting() {
        Map<String, Double> clients = plan.deployment().clients();
        List<String> sites = plan.deployment().sites();
        String spread = clients.entrySet().stream()
                .map(client -> client.getKey() + " " + figure(100 * client.getValue(), 3) + "%")
                .collect(Collectors.joining(", ", "from ", ""));
        if (clients.size() > 1 && Set.copyOf(clients.values()).size() == 1) {
            spread = clients.keySet().equals(Set.copyOf(sites))
                    ? "spread evenly over them"
                    : "spread evenly over " + String.join(", ", clients.keySet());
        }
        return "Replicas: " + String.join(", ", sites) + ". Load: "
                + perSecond(plan.load().ratePerS()) + " commands a second of "
                + plan.load().commandBytes() + " bytes, " + spread + ".";
    }

    /** The first few, so that a sparse table does not bury the plan. */
    List<String> leftOutBriefly() {
        if (leftOut.size() <= MOST_LEFT_OUT_SHOWN) return leftOut;
        String rest = "So are " + (leftOut.size() - MOST_LEFT_OUT_SHOWN) + " more, which --json lists.";
        return Stream.concat(leftOut.stream().limit(MOST_LEFT_OUT_SHOWN), Stream.of(rest))
                .toList();
    }

    String verdict() {
        Outcome best = plan.recommended().outcome();
        String capacity = perSecond(best.forecast().capacityPerS()) + " commands a second ("
                + best.forecast().bottleneck() + ")";
        if (best.latencyMs().isEmpty()) {
            return "This load saturates every option, by prediction. The most is " + name(best.forecast()) + ", with "
                    + capacity + ".";
        }
        return "Best to run: " + name(best.forecast()) + ", with a predicted mean latency of " + latency(best) + ", "
                + margin(best.latencyMs().getAsDouble()) + ", and room for " + capacity + ".";
    }

    private String margin(double bestMs) {
        Outcome next = plan.bestOfEachDesign().get(1).outcome();
        Design rival = next.forecast().design();
        if (next.latencyMs().isEmpty()) return "where every other protocol saturates";
        long percent = Math.round(100 * (1 - bestMs / next.latencyMs().getAsDouble()));
        return percent < 1 ? "level with " + rival : percent + "% below " + rival + "'s " + latency(next);
    }

    /** False where every replica leads, and where every leader does equally well, as on a LAN. */
    boolean leaderMatters(Design design) {
        return plan.options().stream()
                        .filter(option -> option.forecast().design() == design)
                        .map(PlanSummary::figures)
                        .distinct()
                        .count()
                > 1;
    }

    private static List<String> figures(Option option) {
        return List.of(millis(option.forecast().networkMs()), latency(option.outcome()), capacity(option.forecast()));
    }

    Table ranking() {
        List<Design> everyLeader =
                Stream.of(Design.values()).filter(this::leaderMatters).toList();
        Set<Design> listed = EnumSet.noneOf(Design.class);
        List<List<String>> rows = new ArrayList<>();
        for (Option option : plan.options()) {
            Forecast forecast = option.forecast();
            boolean byLeader = everyLeader.contains(forecast.design());
            if (listed.add(forecast.design()) || byLeader) {
                boolean standsForAll = !byLeader
                        && forecast.design().hasOneLeader()
                        && plan.deployment().home().isEmpty()
                        && option.losses().size() > 1;
                List<String> row = new ArrayList<>(List.of(
                        String.valueOf(rows.size() + 1), forecast.design().toString()));
                row.add(leader(forecast) + (standsForAll ? " or any other" : ""));
                row.addAll(figures(option));
                row.add(forecast.bottleneck());
                rows.add(row);
            }
        }
        return new Table(List.of("#", "Protocol", "Leader", "Network", "Latency", "Capacity", "Bottleneck"), rows);
    }

    Table losses(Option option) {
        return new Table(
                List.of("Site lost", "Leader then", "Pause", "Latency", "Change", "Capacity"),
                option.losses().stream()
                        .map(loss -> row(option.outcome(), loss))
                        .toList());
    }

    private static List<String> row(Outcome before, Loss loss) {
        return loss.recovery()
                .map(recovery -> List.of(
                        loss.site(),
                        leader(recovery.outcome().forecast()),
                        String.format(Locale.ROOT, "%,.0f" + MS, recovery.pauseMs()),
                        latency(recovery.outcome()),
                        change(before, recovery.outcome()),
                        capacity(recovery.outcome().forecast())))
                .orElse(List.of(loss.site(), UNAVAILABLE, "-", "-", "-", "0/s"));
    }

    List<String> notes() {
        List<String> notes = new ArrayList<>();
        notes.add(
                "Network is the mean round trip from a client to its leader and from there to a quorum. Latency adds queues, processors and disks.");
        plan.options().stream()
                .filter(option -> option.slotWaitMs() > 0)
                .filter(option -> option.forecast().design() == Design.MENCIUS)
                .forEach(option -> notes.add("Mencius's latency includes " + millis(option.slotWaitMs())
                        + " of waiting for earlier slots."));
        if (plan.options().stream().anyMatch(option -> option.forecast().echoSavingMs() > 0)) {
            notes.add(
                    "QuePaxa's followers learn decisions from each other, so its latency can be below Network."
                            + " That holds only on the fast path, so of its leaders within 5% the one with the least Network comes first.");
        }
        if (plan.assumptions().oneMachine()) {
            notes.add("All replicas share one machine's disk and its "
                    + plan.assumptions().sharedCores() + " cores.");
        }
        plan.options().stream()
                .filter(option -> option.forecast().design() == Design.EPAXOS)
                .forEach(option -> notes.add(conflicts(option)));
        notes.add("Rabia is not modelled, and so not ranked. 'hedgerow lab throughput --rtt' simulates it.");
        boolean assumed = plan.assumptions().costs().equals(MachineCosts.ASSUMED);
        notes.add("Queue model: " + plan.assumptions().queue().name() + ". Machine costs: "
                + (assumed ? "assumed; 'hedgerow calibrate' measures yours." : "as given."));
        notes.add(
                "These are predictions. 'hedgerow lab model' measures their errors against clusters on this machine.");
        return notes;
    }

    private String conflicts(Option epaxos) {
        double share = plan.load().conflictShare();
        String premise = share == 1
                ? "EPaxos is modelled with all commands in conflict, as they are unless the state machine declares"
                        + " otherwise; --conflict-rate changes that."
                : "EPaxos is modelled with " + figure(100 * share, 3)
                        + "% of commands on one key and the rest on keys of"
                        + " their own. That needs a state machine that declares its conflicts, and out-of-order commit.";
        return epaxos.outcome().latencyMs().isEmpty()
                ? premise
                : premise + " Second rounds and dependencies add " + millis(epaxos.slotWaitMs()) + " to its fast path.";
    }

    static String name(Forecast forecast) {
        return forecast.design()
                + forecast.leader().map(site -> " led from " + site).orElse("");
    }

    private static String leader(Forecast forecast) {
        return forecast.leader().orElse(NO_LEADER);
    }

    private static String capacity(Forecast forecast) {
        return perSecond(forecast.capacityPerS()) + "/s";
    }

    private static String latency(Outcome outcome) {
        return latency(outcome.latencyMs());
    }

    static String latency(OptionalDouble millis) {
        return millis.isPresent() ? millis(millis.getAsDouble()) : SATURATED;
    }

    private static String change(Outcome before, Outcome after) {
        return before.latencyMs().isPresent() && after.latencyMs().isPresent()
                ? String.format(
                        Locale.ROOT,
                        "%+,.3f" + MS,
                        Math.round(1e3
                                        * (after.latencyMs().getAsDouble()
                                                - before.latencyMs().getAsDouble()))
                                / 1e3)
                : "-";
    }

    private static String millis(double millis) {
        return String.format(Locale.ROOT, "%,.3f" + MS, millis);
    }

    private static String perSecond(double rate) {
        return rate < 100 ? figure(rate, 3) : String.format(Locale.ROOT, "%,.0f", rate);
    }

    static String figure(double value, int digits) {
        return new BigDecimal(value, new MathContext(digits))
                .stripTrailingZeros()
                .toPlainString();
    }
}
