package io.hedgerow.cli;

import io.hedgerow.api.Client;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupStatus;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "status", description = "Shows a running cluster's members, and each one's view of each group.")
final class StatusCommand implements Callable<Integer> {
    /** {@code unanswered} gives, by member, why it could not be asked. */
    record Report(
            String cluster,
            String asked,
            List<MemberRow> members,
            List<ReplicaRow> replicas,
            Map<String, String> unanswered) {}

    @Mixin
    private final Remote remote = new Remote();

    @Option(names = "--group", paramLabel = "NAME", description = "Shows this group alone.")
    private @Nullable String group;

    @Override
    public Integer call() throws IOException {
        Report report = survey();
        List<String> lines =
                new ArrayList<>(List.of("Cluster " + report.cluster + ", as " + report.asked + " sees it:"));
        lines.addAll(MemberRow.table(report.members));
        lines.add("");
        lines.addAll(report.replicas.isEmpty() ? List.of("There are no groups.") : ReplicaRow.table(report.replicas));
        report.unanswered.forEach((member, why) -> lines.add(member + " could not be asked: " + why));
        remote.printer.print(report, lines);
        return ExitCode.OK;
    }

    private Report survey() throws IOException {
        try (Client first = remote.connectBriefly(remote.endpoints())) {
            Survey<List<ReplicaRow>> survey = Survey.of(remote, first, this::replicasOn);
            List<ReplicaRow> replicas = survey.answers().values().stream()
                    .flatMap(List::stream)
                    .sorted(Comparator.comparing(ReplicaRow::group).thenComparing(ReplicaRow::member))
                    .toList();
            List<MemberRow> members =
                    first.cluster().members().stream().map(MemberRow::of).toList();
            return new Report(
                    Long.toHexString(first.cluster().id()), survey.asked(), members, replicas, survey.unanswered());
        }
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
