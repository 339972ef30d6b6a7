package io.hedgerow.cli.serve;

import io.hedgerow.api.RemovedException;
import io.hedgerow.cli.log.Logs;
import io.hedgerow.server.ServedMember;
import io.hedgerow.server.Server;
import io.hedgerow.server.WitnessServer;
import io.hedgerow.server.config.ConfigException;
import io.hedgerow.server.config.Flag;
import io.hedgerow.server.config.ForeignFlags;
import io.hedgerow.server.config.ServerConfig;
import io.hedgerow.server.config.Settings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Stack;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.IModelTransformer;
import picocli.CommandLine.IParameterPreprocessor;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
        name = "serve",
        description = "Runs one member of a cluster that serves etcd's v3 API.",
        footer =
                "%nEach flag is also a variable: --data-dir is ETCD_DATA_DIR. Those of etcd's flags that only tune etcd are"
                        + " accepted with a notice.",
        sortOptions = false,
        abbreviateSynopsis = true,
        preprocessor = ServeCommand.SingleDashes.class,
        modelTransformer = ServeCommand.Options.class)
@SuppressWarnings("NullAway.Init") // picocli sets the fields
public final class ServeCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Override
    public Integer call() throws IOException {
        Logs.install();
        Map<String, String> flags = new TreeMap<>();
        for (OptionSpec option : spec.commandLine().getParseResult().matchedOptions()) {
            flags.put(option.longestName().substring("--".length()), option.getValue());
        }
        try {
            return serve(ServerConfig.read(Settings.of(flags, System.getenv())));
        } catch (ConfigException wrong) {
            throw new ParameterException(spec.commandLine(), wrong.getMessage(), wrong);
        }
    }

    private int serve(ServerConfig config) throws IOException {
        Logs.configure(config.log());
        try (ServedMember server =
                config.peers().witness() ? WitnessServer.start(config) : Server.start(config, Map.of())) {
            LastResort.watch(server);
            Runtime.getRuntime().addShutdownHook(new Thread(server::close, "hedgerow-stop"));
            server.stopped().join();
            return 0;
        } catch (IOException | RuntimeException failure) {
            Logs.lastWords(failure);
            if (!(failure.getCause() instanceof RemovedException removed)) throw failure;
            spec.commandLine().getErr().println(spec.qualifiedName() + ": " + removed.getMessage());
            return config.exitCodeWhenRemoved();
        }
    }

    /** Go takes {@code -name} for {@code --name}. */
    static final class SingleDashes implements IParameterPreprocessor {
        @Override
        @SuppressWarnings("JdkObsolete") // picocli's own type
        public boolean preprocess(
                Stack<String> arguments, CommandSpec command, ArgSpec none, Map<String, Object> info) {
            arguments.replaceAll(argument ->
                    command.optionsMap().containsKey("-" + argument.split("=", 2)[0]) ? "-" + argument : argument);
            return false;
        }
    }

    static final class Options implements IModelTransformer {
        @Override
        public CommandSpec transform(CommandSpec command) {
            for (Flag flag : Flag.values()) {
                OptionSpec.Builder option =
                        option(flag.key(), flag.label().isEmpty()).description(flag.description());
                command.addOption(option.paramLabel(flag.label().isEmpty() ? "BOOL" : flag.label())
                        .build());
            }
            List<String> unlisted = new ArrayList<>(ForeignFlags.keys());
            ForeignFlags.experimentalKeys().forEach(key -> unlisted.add(Settings.EXPERIMENTAL + key));
            unlisted.forEach(
                    key -> command.addOption(option(key, true).hidden(true).build()));
            // As in etcd, the last of a repeated flag counts.
            command.parser().overwrittenOptionsAllowed(true);
            return command;
        }

        private static OptionSpec.Builder option(String key, boolean valueIsOptional) {
            return OptionSpec.builder("--" + key)
                    .type(String.class)
                    .arity(valueIsOptional ? "0..1" : "1")
                    .fallbackValue("true");
        }
    }
}
