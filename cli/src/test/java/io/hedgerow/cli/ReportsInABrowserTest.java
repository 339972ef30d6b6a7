package io.hedgerow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.hedgerow.api.Protocol;
import io.hedgerow.lab.experiments.Lab;
import io.hedgerow.testing.Program;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.commons.text.StringEscapeUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Every kind of report, from a tiny run of its own command, in Chromium at the width of a phone. */
@Tag("thorough")
class ReportsInABrowserTest {
    private static final String SITES = """
            site,<em>R&D</em>,São Paulo,A site with quite a long name
            <em>R&D</em>,,100,150
            São Paulo,,,200
            """;
    private static final String TINY = " --runs 1 --seconds 0.1";
    private static final List<String> COMMANDS = List.of(
            "plan --rtt RTT --commit-quorum 2",
            "lab throughput --rtt RTT --load 100,200 --scenario regions" + TINY,
            "lab scale --protocols rabia --load 1000000" + TINY,
            "lab attack --rtt RTT --load 100,200 --scenario leads --protocols multi-paxos" + TINY,
            "lab hedging --rtt RTT --load 100 --protocols rabia" + TINY,
            "lab recovery --rtt RTT --load 100 --scenario silent --protocols rabia" + TINY,
            "lab tuning --load 100 --scenario 3 --protocols raft" + TINY,
            "lab conflicts --rtt RTT --load 100 --protocols epaxos" + TINY,
            "lab locality --rtt RTT --load 100 --protocols rabia" + TINY,
            "lab model --costs COSTS --protocols raft --replicas 3 --parts jitter --seconds 0.2");

    @TempDir
    Path folder;

    @Test
    void eachOpensWithItsFindingAndFitsTheScreen() throws Exception {
        String chromium = Program.find("chromium");
        JsonNode reports = inspect(chromium, writeReports());

        assertThat(reports.findValuesAsText("name"))
                .contains("plan", "model")
                .containsAll(Stream.of(Lab.values()).map(Lab::toString).toList());
        Map<String, Set<String>> colours = new HashMap<>();
        for (JsonNode report : reports) {
            String name = report.get("name").asText();
            assertThat(report.get("faults")).as(name).isEmpty();
            assertThat(report.get("charts").intValue()).as(name).isPositive();
            assertThat(report.get("markup").intValue()).as(name).isZero();
            assertThat(report.get("opening").asText()).containsPattern("(Simulated:|[Pp]redicted) .*\\d");
            assertThat(report.get("text").asText()).as(name).doesNotContain("NaN", "Infinity");
            for (JsonNode line : report.get("colours")) {
                String system =
                        line.get(0).asText().replaceAll(" led from .*", "").toLowerCase(Locale.ROOT);
                colours.computeIfAbsent(system, unused -> new HashSet<>())
                        .add(line.get(1).asText());
            }
        }
        for (Protocol protocol : Protocol.values())
            assertThat(colours.get(protocol.toString())).hasSize(1);
        assertThat(String.join("", reports.findValuesAsText("text")))
                .contains("<em>R&D</em>", "saturated: the backlog", "does not apply to Rabia");
    }

    private List<Path> writeReports() throws IOException {
        Path out = folder.resolve("out");
        Map<String, Path> files = Map.of(
                "RTT", Files.writeString(folder.resolve("rtt.csv"), SITES),
                "COSTS", Files.writeString(folder.resolve("costs.json"), "{\"sync_ms\": 1}"),
                "OUT", out);
        for (String command : COMMANDS) {
            String[] arguments = Stream.of((command + " --out OUT").split(" "))
                    .map(word -> files.containsKey(word) ? files.get(word).toString() : word)
                    .toArray(String[]::new);
            StringWriter said = new StringWriter();
            PrintWriter printer = new PrintWriter(said, true);
            assertThat(Main.commandLine().setOut(printer).setErr(printer).execute(arguments))
                    .as("%s: %s", command, said)
                    .isZero();
        }
        try (Stream<Path> written = Files.list(out)) {
            return written.filter(file -> file.toString().endsWith(".html")).toList();
        }
    }

    private JsonNode inspect(String chromium, List<Path> reports) throws IOException, InterruptedException {
        StringBuilder page = new StringBuilder();
        try (InputStream in = Objects.requireNonNull(getClass().getResourceAsStream("phone.html"))) {
            page.append(new String(in.readAllBytes(), StandardCharsets.UTF_8));
        }
        for (Path report : reports) {
            page.append("<iframe name=\"%s\" srcdoc=\"%s\"></iframe>"
                    .formatted(
                            report.getFileName().toString().replace(".html", ""),
                            StringEscapeUtils.escapeXml10(Files.readString(report))));
        }
        String document = open(chromium, Files.writeString(folder.resolve("phone.html"), page));
        int start = document.indexOf('>', document.indexOf("<pre")) + 1;
        String seen = document.substring(start, document.indexOf("</pre>"));
        return new ObjectMapper().readTree(URLDecoder.decode(seen, StandardCharsets.UTF_8));
    }

    /** The document once its script has run. */
    private String open(String chromium, Path page) throws IOException, InterruptedException {
        Path document = folder.resolve("document.html");
        Process browser = new ProcessBuilder(
                        chromium,
                        "--headless",
                        "--no-sandbox",
                        "--disable-gpu",
                        "--hide-scrollbars",
                        "--disable-background-networking",
                        "--host-resolver-rules=MAP * ~NOTFOUND",
                        "--user-data-dir=" + folder.resolve("profile"),
                        "--dump-dom",
                        page.toUri().toString())
                .redirectOutput(document.toFile())
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        try {
            assertThat(browser.waitFor(2, TimeUnit.MINUTES))
                    .as("the browser finished")
                    .isTrue();
            return Files.readString(document);
        } finally {
            browser.descendants().forEach(ProcessHandle::destroyForcibly);
            browser.destroyForcibly();
        }
    }
}
