package io.hedgerow.cli.remote;

import io.hedgerow.api.Client;
import io.hedgerow.api.FormatLevel;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupStatus;
import io.hedgerow.api.Member;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "status", description = "Shows a running cluster's members, and each one's view of each group.")
public final class StatusCommand implements Callable<Integer> {
    /**
     * All that is printed.
     *
     * @param placements of the groups that are placed or have a home
     * @param unanswered by member, why it could not be asked
     * @param formatLevel null if no member that answered could tell
     * @param certificateMismatches by the member that found them
     */
    record Report(
            String cluster,
            String asked,
            List<MemberRow> members,
            List<ReplicaRow> replicas,
            List<PlacementRow> placements,
            Map<String, String> unanswered,
            @Nullable LevelRow formatLevel,
            Map<String, List<String>> certificateMismatches) {}

    private record Answer(List<ReplicaRow> replicas, Optional<FormatLevel> level) {}

    @Mixin
    private final Remote remote = new Remote();

    @Option(names = "--group", paramLabel = "NAME", description = "Shows this group alone.")
    private @Nullable String group;

    @Mixin
    private final UserOption user = new UserOption();

    @Option(
            names = "--client-urls",
            description = "The endpoints are client URLs of 'hedgerow serve', as they are with --user.")
    private boolean clientUrls;

    @Override
    public Integer call() throws IOException {
        if (clientUrls || user.isGiven()) {
            ServerStatus status = ServerStatus.of(remote.clientUrls().as(user.login()));
            remote.printer.print(status, status.lines());
            return ExitCode.OK;
        }
        Report report = survey();
        List<String> lines =
                new ArrayList<>(List.of("Cluster " + report.cluster + ", as " + report.asked + " sees it:"));
        lines.addAll(MemberRow.table(report.members));
        lines.add("");
        lines.addAll(
                report.replicas.isEmpty() && report.placements.isEmpty()
                        ? List.of("There are no groups.")
                        : ReplicaRow.table(report.replicas));
        report.unanswered.forEach((member, why) -> lines.add(member + " could not be asked: " + why));
        if (!report.placements.isEmpty()) {
            lines.add("");
            lines.addAll(PlacementRow.table(report.placements));
        }
        lines.add("");
        lines.add(
                report.formatLevel != null
                        ? report.formatLevel.sentence()
                        : "No member that answered gives a format level. Release 1.0.0 gives none, and is at level 1.");
        report.certificateMismatches.forEach(
                (member, found) -> found.forEach(mismatch -> lines.add(member + ": " + mismatch)));
        remote.printer.print(report, lines);
        return ExitCode.OK;
    }

    private Report survey() throws IOException {
        try (Client first = remote.connectBriefly(remote.endpoints())) {
            // Release 1.0.0 cannot be asked, and has every group on every member.
            List<PlacementRow> placements =
                    first.cluster().placements().exceptionally(unknown -> List.of()).join().stream()
                            .filter(each -> group == null || each.group().equals(group))
                            .map(PlacementRow::of)
                            .toList();
            Survey<Answer> survey = Survey.of(remote, first, (client, member) -> ask(client, member, placements));
            List<ReplicaRow> replicas = survey.answers().values().stream()
                    .flatMap(answer -> answer.replicas.stream())
                    .sorted(Comparator.comparing(ReplicaRow::group).thenComparing(ReplicaRow::member))
                    .toList();
            List<MemberRow> members =
                    first.cluster().members().stream().map(MemberRow::of).toList();
            return new Report(
                    Long.toHexString(first.cluster().id()),
                    survey.asked(),
                    members,
                    replicas,
                    placements.stream().filter(PlacementRow::isSpecial).toList(),
                    survey.unanswered(),
                    levelIn(survey),
                    mismatchesIn(survey));
        }
    }

    /** The view of the member asked or, if it runs a release that has none, of another. */
    private static @Nullable LevelRow levelIn(Survey<Answer> survey) {
        return Stream.concat(Stream.of(survey.answers().get(survey.asked())), survey.answers().values().stream())
                .flatMap(answer -> answer.level.stream())
                .findFirst()
                .map(LevelRow::of)
                .orElse(null);
    }

    private static Map<String, List<String>> mismatchesIn(Survey<Answer> survey) {
        Map<String, List<String>> byMember = new TreeMap<>();
        survey.answers()
                .forEach((member, answer) -> answer.level
                        .map(FormatLevel::certificateMismatches)
                        .filter(found -> !found.isEmpty())
                        .ifPresent(found -> byMember.put(member, found)));
        return byMember;
    }

    private Answer ask(Client client, String member, List<PlacementRow> placements) {
        CompletableFuture<Optional<FormatLevel>> level =
                client.cluster().formatLevel().handle((known, failure) -> Optional.ofNullable(known));
        return new Answer(replicasOn(client, member, placements), level.join());
    }

    private List<ReplicaRow> replicasOn(Client client, String member, List<PlacementRow> placements) {
        List<String> names = group != null ? List.of(group) : client.groups().join();
        boolean host = client.cluster().members().stream()
                .anyMatch(each -> each.name().equals(member) && each.role() == Member.Role.HOST);
        Set<String> elsewhere = placements.stream()
                .filter(each -> (host || each.replicas() > 0) && !each.hasReplicaOn(member))
                .map(PlacementRow::group)
                .collect(Collectors.toSet());
        List<CompletableFuture<GroupStatus>> asked = names.stream()
                .filter(name -> !elsewhere.contains(name))
                .map(name -> client.group(name).thenCompose(Group::status))
                .toList();
        return asked.stream()
                .map(CompletableFuture::join)
                .filter(status -> status.member().isEmpty() || status.member().equals(member))
                .map(status -> ReplicaRow.of(member, status))
                .toList();
    }
}
