package io.hedgerow.cli.plan;

import io.hedgerow.cli.plan.PlanSummary.Table;
import io.hedgerow.planner.Deployment;
import io.hedgerow.planner.Forecast;
import io.hedgerow.planner.Plan;
import io.hedgerow.planner.Quorums;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.Stream;

/**
 * What a home zone or a commit quorum gains, and what it risks.
 *
 * @param plain the best option with one leader, for a voter at each of the same sites and majorities
 */
record PlanLocality(Plan plan, Forecast plain) {
    /** Empty for a group that has neither. */
    static Optional<PlanLocality> of(Plan plan) {
        Deployment deployment = plan.deployment();
        if (deployment.home().isEmpty() && !deployment.hasCommitQuorum()) return Optional.empty();
        return Plan.of(deployment.spanning(), plan.load(), plan.assumptions()).options().stream()
                .map(Plan.Option::forecast)
                .filter(forecast -> forecast.design().hasOneLeader())
                .findFirst()
                .map(plain -> new PlanLocality(plan, plain));
    }

    /** Those with a replica, and then those with only clients. */
    static List<String> sites(Plan plan) {
        return Stream.concat(plan.deployment().sites().stream(), plan.deployment().clients().keySet().stream())
                .distinct()
                .toList();
    }

    List<String> paragraphs() {
        List<String> paragraphs = new ArrayList<>();
        Quorums quorums = plan.deployment().quorums();
        plan.deployment()
                .home()
                .ifPresent(home -> paragraphs.add("The home is " + home.site() + ", where all " + home.voters()
                        + " voters are, " + PlanSummary.figure(home.roundTripMs(), 3)
                        + " ms apart. The other sites keep"
                        + " copies and take calls. Losing the home stops the group, and if its disks are gone, so are the"
                        + " writes that no other site had received."));
        if (plan.deployment().hasCommitQuorum()) {
            paragraphs.add("A write commits on " + quorums.commit() + " of " + quorums.voters() + " voters, so it may"
                    + " have only that many copies, and a new leader needs " + quorums.recovery()
                    + ". The group survives"
                    + " the failure of " + quorums.failuresSurvived() + " of them, against "
                    + (quorums.voters() - quorums.majority())
                    + " with majorities. Mencius, Rabia and EPaxos cannot have"
                    + " a commit quorum.");
        }
        paragraphs.add("Below, the best option stands beside a plain group, which has a voter at each site and"
                + " majorities, and runs " + PlanSummary.name(plain) + ".");
        return paragraphs;
    }

    Table bySite() {
        double rate = plan.load().ratePerS();
        Forecast planned = plan.recommended().forecast();
        List<List<String>> rows = new ArrayList<>();
        for (String site : sites(plan)) {
            rows.add(row(site, planned.latencyFromMs(site, rate), plain.latencyFromMs(site, rate)));
        }
        rows.add(row("all clients", planned.latencyMs(rate), plain.latencyMs(rate)));
        return new Table(List.of("A write from", "As planned", "In a plain group"), rows);
    }

    private static List<String> row(String from, OptionalDouble planned, OptionalDouble otherwise) {
        return List.of(from, PlanSummary.latency(planned), PlanSummary.latency(otherwise));
    }
}
