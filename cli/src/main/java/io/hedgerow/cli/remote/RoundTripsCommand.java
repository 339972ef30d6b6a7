package io.hedgerow.cli.remote;

import io.hedgerow.api.Client;
import io.hedgerow.api.Member;
import io.hedgerow.planner.RoundTrips;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;

@Command(
        name = "round-trips",
        description = "Prints the round trips that the members measure, as a matrix for 'hedgerow plan --rtt'.")
final class RoundTripsCommand implements Callable<Integer> {
    @Mixin
    private final Remote remote = new Remote();

    @Override
    public Integer call() throws IOException {
        RoundTrips matrix = matrix(survey());
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("sites", matrix.sites());
        json.put(
                "round_trips_ms",
                IntStream.range(0, matrix.size())
                        .mapToObj(from -> IntStream.range(0, matrix.size())
                                .mapToDouble(to -> matrix.millis(from, to))
                                .toArray())
                        .toList());
        remote.printer.print(json, matrix.csv().lines().toList());
        return ExitCode.OK;
    }

    private Survey<List<Member>> survey() throws IOException {
        try (Client first = remote.connectBriefly(remote.endpoints())) {
            return Survey.of(remote, first, (client, name) -> client.cluster().members());
        }
    }

    private RoundTrips matrix(Survey<List<Member>> survey) {
        List<String> all = survey.answers().getOrDefault(survey.asked(), List.of()).stream()
                // Hosts keep links to each other only while they need them, so most of their round trips are not known.
                .filter(member -> member.role() != Member.Role.HOST)
                .map(Member::name)
                .sorted()
                .toList();
        List<String> live = all.stream()
                .filter(to -> survey.answers().containsKey(to)
                        || all.stream()
                                .anyMatch(from -> measured(survey, from, to).isPresent()))
                .toList();
        all.stream()
                .filter(name -> !live.contains(name))
                .forEach(name -> remote.printer.warn(name + " is left out: no member has a round trip to it."));
        return RoundTrips.of(
                live.stream().map(RoundTrips::siteName).toList(),
                (from, to) -> from == to ? 0 : eitherWay(survey, live.get(from), live.get(to)));
    }

    private static double eitherWay(Survey<List<Member>> survey, String from, String to) {
        OptionalDouble there = measured(survey, from, to);
        return (there.isPresent() ? there : measured(survey, to, from))
                .orElseThrow(() -> new IllegalStateException("no round trip between " + from + " and " + to
                        + " is known: " + whyNot(survey, from) + ", and " + whyNot(survey, to)));
    }

    private static String whyNot(Survey<List<Member>> survey, String member) {
        if (survey.answers().containsKey(member)) return member + " has not measured it";
        return member + " could not be asked (" + survey.unanswered().getOrDefault(member, "it has no admin port")
                + ")";
    }

    private static OptionalDouble measured(Survey<List<Member>> survey, String from, String to) {
        return survey.answers().getOrDefault(from, List.of()).stream()
                .filter(peer -> peer.name().equals(to) && peer.reachable())
                .mapToDouble(peer -> peer.roundTrip().toNanos() / 1e6)
                .filter(millis -> millis > 0)
                .findFirst();
    }
}
