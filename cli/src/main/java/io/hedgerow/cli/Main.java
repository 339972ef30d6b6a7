package io.hedgerow.cli;

import io.hedgerow.api.Protocol;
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
        versionProvider = Main.Version.class,
        subcommands = {
            DevCommand.class,
            ServeCommand.class,
            KeyCommands.Put.class,
            KeyCommands.Get.class,
            KeyCommands.Del.class,
            StatusCommand.class,
            AdminCommand.class,
            BenchCommand.class,
            LabCommand.class,
            SimCommand.class,
            PlanCommand.class,
            CalibrateCommand.class
        })
public final class Main {
    private Main() {}

    public static void main(String[] args) {
        System.exit(commandLine().execute(args));
    }

    static CommandLine commandLine() {
        return new CommandLine(new Main())
                .setExpandAtFiles(false)
                .registerConverter(Protocol.class, Protocol::named)
                .setParameterExceptionHandler((wrong, args) -> explainUsage(wrong))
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
        String message = Objects.requireNonNullElse(cause.getMessage(), cause.toString());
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
