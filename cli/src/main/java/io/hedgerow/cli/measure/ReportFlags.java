package io.hedgerow.cli.measure;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.hedgerow.api.Protocol;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The flags of every lab command that compares protocols and writes a report. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class ReportFlags {
    static final int MAX_COMMAND_BYTES = 64 << 10;

    @Spec(Spec.Target.MIXEE)
    private CommandSpec spec;

    @Option(names = "--out", paramLabel = "DIR", description = "Where to write the CSV files and the report.")
    Path out = Path.of("lab-results");

    @Option(
            names = {"--protocols", "--protocol"},
            paramLabel = "P",
            split = ",",
            defaultValue = "quepaxa,multi-paxos,raft,mencius,rabia,epaxos",
            description = "The protocols to compare.")
    List<Protocol> protocols;

    @Option(names = "--temp-dir", paramLabel = "DIR", description = "Where real members keep their data meanwhile.")
    Path parent = Path.of(System.getProperty("java.io.tmpdir"));

    @Option(names = "--json", description = "Print the paths written as JSON.")
    private boolean json;

    void list(List<Path> files) throws JsonProcessingException {
        List<String> paths = files.stream().map(Path::toString).toList();
        PrintWriter printer = spec.commandLine().getOut();
        if (json) printer.println(new ObjectMapper().writeValueAsString(Map.of("files", paths)));
        else paths.forEach(printer::println);
    }
}
