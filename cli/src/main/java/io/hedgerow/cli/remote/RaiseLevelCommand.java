package io.hedgerow.cli.remote;

import io.hedgerow.api.Client;
import io.hedgerow.api.Cluster;
import io.hedgerow.api.FormatLevel;
import io.hedgerow.server.client.LevelCalls;
import io.hedgerow.server.client.RefusedException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionException;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

@Command(
        name = "raise-level",
        description = {
            "Ends an upgrade by raising the cluster's format level. After it, no member can go back.",
            "The endpoints are admin ports, or the client URLs of 'hedgerow serve'."
        })
public final class RaiseLevelCommand implements Callable<Integer> {
    record Report(boolean raised, LevelRow formatLevel, List<String> certificateMismatches) {}

    private interface Raise {
        FormatLevel call() throws IOException;
    }

    @Mixin
    private final Remote remote = new Remote();

    @Mixin
    private final UserOption user = new UserOption();

    @Option(names = "--dry-run", description = "Only says whether the level can be raised, and whom it waits for.")
    private boolean dryRun;

    /** Reading the level shows which kind of port this is, so the raise itself is sent only once. */
    @Override
    public Integer call() throws IOException {
        LevelCalls server = new LevelCalls((user.isGiven() ? remote.clientUrls() : remote.gateway()).as(user.login()));
        FormatLevel before;
        try {
            before = server.read();
        } catch (RefusedException answered) {
            throw answered;
        } catch (IOException noServer) {
            if (user.isGiven()) throw noServer;
            try (Client client = connectToAdminPort(noServer)) {
                Cluster cluster = client.cluster();
                return finish(
                        cluster.formatLevel().join(),
                        () -> cluster.raiseFormatLevel().join());
            }
        }
        return finish(before, server::raise);
    }

    private Client connectToAdminPort(IOException noServer) throws IOException {
        try {
            return remote.connect();
        } catch (IOException | CompletionException | IllegalArgumentException | ParameterException noAdmin) {
            Throwable cause = Objects.requireNonNullElse(noAdmin.getCause(), noAdmin);
            throw new IOException(
                    "no member answers. As an admin port: " + cause.getMessage() + ". As a client URL of 'serve': "
                            + Objects.requireNonNullElse(noServer.getCause(), noServer)
                                    .getMessage(),
                    noAdmin);
        }
    }

    private int finish(FormatLevel before, Raise raise) throws IOException {
        FormatLevel after = dryRun ? before : raise.call();
        LevelRow level = LevelRow.of(after);
        boolean raised = after.current() > before.current();
        List<String> lines = new ArrayList<>();
        lines.add(
                raised
                        ? "Raised the format level from " + before.current() + " to " + after.current() + "."
                        : level.sentence());
        lines.addAll(after.certificateMismatches());
        remote.printer.print(new Report(raised, level, after.certificateMismatches()), lines);
        return ExitCode.OK;
    }
}
