package io.hedgerow.cli;

import io.hedgerow.api.Protocol;
import io.hedgerow.cli.measure.BenchCommand;
import io.hedgerow.cli.measure.CalibrateCommand;
import io.hedgerow.cli.measure.LabCommand;
import io.hedgerow.cli.measure.SimCommand;
import io.hedgerow.cli.plan.PlanCommand;
import io.hedgerow.cli.remote.AdminCommand;
import io.hedgerow.cli.remote.KeyCommands;
import io.hedgerow.cli.remote.RaiseLevelCommand;
import io.hedgerow.cli.remote.StatusCommand;
import io.hedgerow.cli.serve.DevCommand;
import io.hedgerow.cli.serve.ServeCommand;
import io.hedgerow.files.FileErrors;
import java.security.Security;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** Wrong usage exits with 2 and a failure with 1, each after a line that names the cause. */
@Command(
        name = "hedgerow",
        description = "Keeps an application's state identical on several machines, whatever fails.",
        mixinStandardHelpOptions = true,
        scope = ScopeType.INHERIT,
        versionProvider = Main.Version.class)
public final class Main {
    private static final List<Class<?>> SUBCOMMANDS = List.of(
            DevCommand.class,
            ServeCommand.class,
            KeyCommands.Put.class,
            KeyCommands.Get.class,
            KeyCommands.Del.class,
            StatusCommand.class,
            AdminCommand.class,
            RaiseLevelCommand.class,
            BenchCommand.class,
            LabCommand.class,
            SimCommand.class,
            PlanCommand.class,
            CalibrateCommand.class);

    private Main() {}

    public static void main(String[] args) {
        // By default the JVM would dial a member's old address for 30 s after its name has moved.
        Security.setProperty("networkaddress.cache.ttl", "2");
        Security.setProperty("networkaddress.cache.negative.ttl", "2");
        // The JDK would hang up on a client that asks for a name with an underscore, and no port chooses by that name.
        System.setProperty("jdk.tls.server.disableExtensions", "server_name");
        System.exit(commandLine(args).execute(args));
    }

    /** Describing every subcommand by reflection would slow the start of each, so a named one is described alone. */
    static CommandLine commandLine(String... args) {
        List<Class<?>> named = SUBCOMMANDS.stream()
                .filter(type -> args.length > 0
                        && type.getAnnotation(Command.class).name().equals(args[0]))
                .toList();
        CommandLine root = new CommandLine(new Main());
        (named.isEmpty() ? SUBCOMMANDS : named).forEach(type -> root.addSubcommand(new CommandLine(type)));
        return root.setExpandAtFiles(false)
                .registerConverter(Protocol.class, Protocol::named)
                .setParameterExceptionHandler((wrong, given) -> explainUsage(wrong))
                .setExecutionExceptionHandler((failure, command, parsed) -> explainFailure(failure, command));
    }

    private static int explainUsage(ParameterException wrong) {
        CommandLine command = wrong.getCommandLine();
        String name = command.getCommandSpec().qualifiedName();
        command.getErr().println(name + ": " + wrong.getMessage());
        UnmatchedArgumentException.printSuggestions(wrong, command.getErr());
        command.getErr().println("Try '" + name + " --help'.");
        return CommandLine.ExitCode.USAGE;
    }

    private static int explainFailure(Exception failure, CommandLine command) {
        boolean wrapper = failure instanceof CompletionException || failure instanceof ExecutionException;
        Throwable cause = wrapper ? Objects.requireNonNullElse(failure.getCause(), failure) : failure;
        String message = FileErrors.describe(cause);
        command.getErr().println(command.getCommandSpec().qualifiedName() + ": " + message);
        return CommandLine.ExitCode.SOFTWARE;
    }

    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() {
            String version = Main.class.getPackage().getImplementationVersion();
            return new String[] {"hedgerow " + Objects.requireNonNullElse(version, "(unpackaged)")};
        }
    }
}
