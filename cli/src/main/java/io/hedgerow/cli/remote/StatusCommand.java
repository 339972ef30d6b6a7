package io.hedgerow.cli.remote;

import io.hedgerow.api.Client;
import io.hedgerow.api.FormatLevel;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupStatus;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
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
     * @param unanswered by member, why it could not be asked
     * @param formatLevel null if no member that answered could tell
     * @param certificateMismatches by the member that found them
     */
    record Report(
            String cluster,
            String asked,
            List<MemberRow> members,
            List<ReplicaRow> replicas,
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
        lines.addAll(report.replicas.isEmpty() ? List.of("There are no groups.") : ReplicaRow.table(report.replicas));
        report.unanswered.forEach((member, why) -> lines.add(member + " could not be asked: " + why));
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
            Survey<Answer> survey = Survey.of(remote, first, this::ask);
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

    private Answer ask(Client client, String member) {
        CompletableFuture<Optional<FormatLevel>> level =
                client.cluster().formatLevel().handle((known, failure) -> Optional.ofNullable(known));
        return new Answer(replicasOn(client, member), level.join());
    }

    private List<ReplicaRow> replicasOn(Client client, String member) {
        List<String> names = group != null ? List.of(group) : client.groups().join();
        List<CompletableFuture<GroupStatus>> asked = names.stream()
                .map(name -> client.group(name).thenCompose(Group::status))
                .toList();
        return asked.stream()
                .map(status -> ReplicaRow.of(member, status.join()))
                .toList();
    }
}
