package io.hedgerow.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.hedgerow.server.dev.DevCluster;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("thorough")
class StatusPageTest {
    private static final String MARKUP = "<img src=x onerror=alert(1)>";

    @Test
    void showsTheClusterAndLetsOnlyItsOwnVisitorBreakIt(@TempDir Path dir) throws Exception {
        try (DevCluster cluster = DevCluster.start(dir, 0, Map.of());
                Browser browser = new Browser(dir)) {
            cluster.ready().get(60, TimeUnit.SECONDS);
            cluster.server("a").store().get().put(MARKUP, "<b>bold</b>").get();
            String home = cluster.clientUrl("a").toString();
            browser.open(home);
            browser.awaitText("#members", "leader");
            browser.awaitText("#level", "The format level is 2");
            browser.awaitText("#keys", Pattern.quote(MARKUP) + "\\s+<b>bold</b>");
            assertThat(browser.evaluate("document.querySelectorAll('#keys img, #keys b').length"))
                    .isEqualTo("0");

            browser.click("#kill-a");
            browser.awaitText("#members", "a\\s+\\w+\\s+killed");
            browser.click("#writer");
            browser.awaitText("#writes", "^[1-9]\\d+ written, 0 failed");
            browser.awaitText("#throughput", "[1-9]");
            browser.awaitText("#latency", "ms");
            browser.awaitText("#fast-path", "%");
            browser.type("#prefix", "demo/");
            browser.awaitText("#matches", "^1 found");

            browser.click("#revive-a");
            browser.click("#slow-c");
            browser.awaitText("#members", "(?s)a\\s+\\w+\\s+running.*c\\s+\\w+\\s+slow\\s+[1-9]\\d\\d ms");
            assertThat(browser.evaluate(
                            "performance.getEntriesByType('resource').every(e => e.name.startsWith('" + home + "/'))"))
                    .isEqualTo("true");

            pressFromAnotherSite(browser, home);
            assertThat(cluster.condition("b")).isEqualTo(DevCluster.Condition.RUNNING);
            assertThat(cluster.server("a").store().get().get("x").get()).isEmpty();
        }
    }

    private static void pressFromAnotherSite(Browser browser, String target) throws Exception {
        HttpServer site = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        site.start();
        try {
            browser.open("http://127.0.0.1:" + site.getAddress().getPort() + "/");
            for (String path : List.of("/dev/kill?member=b", "/v3/kv/put")) {
                assertThat(
                                browser.evaluate(
                                        "fetch('" + target + path
                                                + "', {method: 'POST', mode: 'no-cors', body: '{\"key\":\"eA==\"}'}).then(r => r.type)"))
                        .as("the request was sent and answered")
                        .isEqualTo("opaque");
            }
        } finally {
            site.stop(0);
        }
    }
}
