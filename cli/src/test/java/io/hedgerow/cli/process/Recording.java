package io.hedgerow.cli.process;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.hedgerow.testing.Program;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A cluster's metrics as Prometheus would have stored them, with a minute for each scrape, and what to expect of them. */
public final class Recording {
    public static final String JOB = "hedgerow";
    private static final Pattern SAMPLE = Pattern.compile("^(\\w+)(?:\\{(.*)})? (\\S+)$", Pattern.MULTILINE);

    private final ServeCluster cluster;
    private final String queries;
    private final Map<String, List<String>> series = new TreeMap<>();
    private final List<Map<String, Object>> expectations = new ArrayList<>();
    private int minute = -1;

    /** Only the metrics that the queries name are kept. */
    public Recording(ServeCluster cluster, String queries) {
        this.cluster = cluster;
        this.queries = queries;
    }

    public void scrape() {
        minute++;
        for (String member : ServeCluster.MEMBERS) {
            String page;
            try {
                page = cluster.client(member).page("/metrics") + "up 1";
            } catch (IOException down) {
                page = "up 0";
            }
            for (Matcher sample = SAMPLE.matcher(page); sample.find(); ) {
                if (queries.contains(sample.group(1))) add(sample, member);
            }
        }
        // Prometheus marks a series that a scrape no longer finds.
        series.values().stream().filter(values -> values.size() == minute).forEach(values -> values.add("stale"));
    }

    private void add(Matcher sample, String member) {
        String own = sample.group(2) == null ? "" : "," + sample.group(2);
        String name = "%s{job=\"%s\",instance=\"%s\"%s}".formatted(sample.group(1), JOB, member, own);
        series.computeIfAbsent(name, key -> new ArrayList<>(Collections.nCopies(minute, "_")))
                .add(sample.group(3));
    }

    /** Expects that a query has a result, or has none, as of the last scrape. */
    public void expect(String query, boolean hasResult) {
        expectations.add(Map.of(
                "expr", hasResult ? "group(" + query + ")" : query,
                "eval_time", minute + "m",
                "exp_samples", hasResult ? List.of(Map.of("labels", "{}", "value", 1)) : List.of()));
    }

    /** Has promtool evaluate the rules over the recording, and fails unless all was as expected. */
    public void check(Path rules, Path dir) throws IOException {
        List<Map<String, String>> inputs = series.entrySet().stream()
                .map(each -> Map.of("series", each.getKey(), "values", String.join(" ", each.getValue())))
                .toList();
        Map<String, Object> test = Map.of("interval", "1m", "input_series", inputs, "promql_expr_test", expectations);
        Path file = dir.resolve("recording.yml");
        new ObjectMapper()
                .writeValue(
                        file.toFile(),
                        Map.of("rule_files", List.of(rules.toAbsolutePath().toString()), "tests", List.of(test)));
        Program.start(dir, List.of(Program.find("promtool"), "test", "rules", file.toString()))
                .awaitSuccess();
    }
}
