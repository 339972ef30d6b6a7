package io.hedgerow.cli.remote;

import io.hedgerow.api.Client;
import io.hedgerow.api.Placement;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "placement",
        description = "Shows where each group lives, what is moving and what is short of replicas. Needs no majority.")
final class PlacementCommand implements Callable<Integer> {
    @Mixin
    private final Remote remote = new Remote();

    @Option(names = "--member", paramLabel = "NAME", description = "Only the groups with a replica on this member.")
    private @Nullable String member;

    @Option(names = "--unsettled", description = "Only the groups that are moving, short or without a majority.")
    private boolean unsettled;

    @Override
    public Integer call() throws IOException {
        try (Client client = remote.connect()) {
            List<PlacementRow> groups = client.cluster().placements().join().stream()
                    .filter(group -> !unsettled || group.state() != Placement.State.SETTLED)
                    .map(PlacementRow::of)
                    .filter(group -> member == null || group.hasReplicaOn(member))
                    .toList();
            if (member != null && groups.isEmpty()) requireMember(client, member);
            remote.printer.print(
                    Map.of("groups", groups),
                    groups.isEmpty() ? List.of("There are no such groups.") : PlacementRow.table(groups));
        }
        return ExitCode.OK;
    }

    /** A misspelt name must not pass for a member that holds nothing. */
    private static void requireMember(Client client, String name) throws IOException {
        if (client.cluster().members().stream().noneMatch(each -> each.name().equals(name)))
            throw new IOException("there is no member '" + name + "'");
    }
}
