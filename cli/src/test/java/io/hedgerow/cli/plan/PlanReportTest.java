package io.hedgerow.cli.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.hedgerow.planner.Assumptions;
import io.hedgerow.planner.Deployment;
import io.hedgerow.planner.Network;
import io.hedgerow.planner.Plan;
import io.hedgerow.planner.RoundTrips;
import io.hedgerow.planner.Workload;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PlanReportTest {
    @Test
    void aBrowserShowsCurvesAndKeepsSiteNamesAsText(@TempDir Path folder) throws Exception {
        boolean installed = Stream.of(System.getenv("PATH").split(File.pathSeparator))
                .anyMatch(dir -> Files.isExecutable(Path.of(dir, "chromium")));
        assumeTrue(installed || "true".equals(System.getenv("CI")), "chromium is not installed");
        RoundTrips trips =
                RoundTrips.of(List.of("<b>R&D</b>", "São Paulo", "Oslo"), (from, to) -> 10 * Math.abs(from - to));
        Plan plan = Plan.of(Deployment.of(Network.of(trips, 0), trips.sites()), Workload.DEFAULT, Assumptions.DEFAULT);

        String page = open(PlanReport.of(plan).write(folder.resolve("new/plan.html")), folder);

        assertThat(page)
                .contains(
                        "&lt;b&gt;R&amp;D&lt;/b&gt;</td>",
                        "led from São Paulo",
                        "epaxos (modelled only)",
                        "planned load")
                .doesNotContain("<b>R&amp;D</b></", "NaN", "Infinity", "src=", "href=");
        assertThat(Pattern.compile("class=\"curve\" d=\"M[\\d. ]+(L[\\d. ]+){32}\"")
                        .matcher(page)
                        .results())
                .hasSize(5 + 3);
    }

    /** The document as the browser parsed it. */
    private static String open(Path page, Path folder) throws IOException, InterruptedException {
        Path document = folder.resolve("document.html");
        Process browser = new ProcessBuilder(
                        "chromium",
                        "--headless",
                        "--no-sandbox",
                        "--disable-gpu",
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
