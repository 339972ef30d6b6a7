package io.hedgerow.cli;

import io.hedgerow.compatibility.Baseline;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;

class CommandLineTest {
    @Test
    void keepsEveryCommandAndFlagThatAReleasedManualShows() throws IOException {
        List<String> offered = describe(Main.commandLine());
        Baseline.writeCandidates("command-line", offered);
        Baseline.named("command-line", CommandLineTest::nameOf).check(offered);
    }

    /** The command, with the flag if the line is about one: {@code hedgerow admin add --learner}. */
    private static String nameOf(String line) {
        return line.replaceFirst(" (requires|takes argument) .*|, values: .*", "")
                .replace(" takes ", " ");
    }

    private static List<String> describe(CommandLine command) {
        CommandSpec spec = command.getCommandSpec();
        String name = spec.qualifiedName();
        List<String> lines = new ArrayList<>();
        // One line for them all, so that one more required argument counts as a break.
        lines.add(name + " requires arguments: "
                + spec.positionalParameters().stream().filter(ArgSpec::required).count()
                + ", flags: "
                + spec.options().stream()
                        .filter(ArgSpec::required)
                        .map(OptionSpec::longestName)
                        .sorted()
                        .toList());
        for (OptionSpec option : spec.options()) {
            if (option.inherited()) continue;
            for (String flag : option.names()) lines.add(name + " takes " + flag + values(option));
        }
        for (PositionalParamSpec argument : spec.positionalParameters()) {
            lines.add(name + " takes argument " + argument.index() + values(argument));
        }
        command.getSubcommands().values().forEach(each -> lines.addAll(describe(each)));
        return lines;
    }

    private static String values(ArgSpec argument) {
        return ", values: " + argument.arity() + (argument.isMultiValue() ? ", repeated" : "");
    }
}
