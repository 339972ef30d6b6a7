package io.hedgerow.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.hedgerow.Hedgerow;
import io.hedgerow.api.Client;
import io.hedgerow.api.GroupOptions;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;
import org.junit.jupiter.api.io.TempDir;

/** The page of one development cluster, in a browser. Every state is also checked at 390 px. */
@Tag("thorough")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class StatusPageTest {
    private static final String MARKUP = "<img src=x onerror=alert(1)>";
    private static final String HEALTHY = "^Healthy: 3 of 3 up, [abc] leads$";
    private static final String NOTHING = "–";

    private static DevProcess dev;
    private static Browser browser;
    private static String buttons;

    /** An element that never changed does not say why. The page's own advice and the server's log may. */
    @RegisterExtension
    static final TestExecutionExceptionHandler EXPLAIN = (test, failure) -> {
        throw new AssertionError("the page says '" + browser.text("#banner") + "' of " + dev.program, failure);
    };

    @BeforeAll
    static void start(@TempDir Path dir) throws Exception {
        dev = new DevProcess(dir);
        browser = new Browser(dir);
        dev.put("kept", "through every fault");
        browser.open(dev.url());
        browser.awaitText("#health", HEALTHY);
        buttons = Screens.check(browser, "healthy");
    }

    @AfterAll
    static void stop() {
        if (browser != null) browser.close();
        if (dev != null) dev.close();
    }

    @BeforeEach
    void openThePageOfAHealthyCluster() throws Exception {
        for (String member : List.of("a", "b", "c")) dev.post("/dev/revive?member=" + member, "");
        browser.open(dev.url());
        browser.awaitText("#health", HEALTHY);
    }

    @Test
    void opensWithHealthAndMembersAndKeepsUsersTextAsText() throws Exception {
        assertThat(browser.text("body")).startsWith("Healthy");
        assertThat(browser.text("#summary")).contains("quepaxa at format level 2");
        assertThat(browser.evaluate("document.querySelector('#revive-c').getBoundingClientRect().bottom < innerHeight"))
                .isEqualTo("true");
        assertThat(List.of(browser.accessibleName("#kill-a"), browser.accessibleName("#revive-c")))
                .containsExactly("Kill a", "Revive c");

        dev.put(MARKUP, "<b>bold</b>");
        browser.awaitText("#keys", Pattern.quote(MARKUP) + "\\s+<b>bold</b>");
        browser.click("#keys button");
        browser.awaitText("#entry-value", "^<b>bold</b>$");
        assertThat(browser.count("img, b")).isZero();
        assertThat(browser.evaluate(
                        "performance.getEntriesByType('resource').every(e => e.name.startsWith('" + dev.url() + "/'))"))
                .isEqualTo("true");
    }

    @Test
    void letsOnlyItsOwnVisitorBreakTheCluster() throws Exception {
        pressFromAnotherSite(dev.url());
        browser.open(dev.url());
        browser.awaitText("#health", HEALTHY);
        assertThat(dev.post("/v3/kv/range", "{\"key\":\"eA==\"}"))
                .startsWith("200")
                .doesNotContain("kvs");
    }

    @Test
    void aRevivedMemberIsShownBehindAndThenCaughtUpAndNothingGoesBack() throws Exception {
        browser.click("#kill-a");
        browser.awaitText("#health", "^Degraded: 2 of 3 up");
        browser.click("#writer");
        browser.awaitText(row("a"), "killed[^0-9]+[1-9]\\d+ revisions");
        browser.awaitText("#throughput", "[1-9]");
        browser.awaitText("#latency", "ms");
        browser.awaitText("#fast-path", "%");
        browser.click("#writer");
        assertThat(browser.text("#writes")).containsPattern("^\\d+ written, 0 refused");
        checkScreens("killed");

        browser.type("#prefix", "demo/");
        browser.awaitText("#matches", "^1 found$");
        browser.awaitText("#throughput", "^0$");
        record("#throughput");
        record("#revision");
        record("#matches");
        browser.click("#revive-a");
        browser.awaitText(row("a"), "up, caught up");
        browser.awaitText("#health", HEALTHY);
        assertThat(recorded("#revision").map(StatusPageTest::numberIn))
                .isNotEmpty()
                .isSorted();
        assertThat(recorded("#matches")).allMatch(text -> text.startsWith("1 found"));
        assertThat(recorded("#throughput"))
                .as("catching up on ten writes or more is no new work")
                .allMatch(text -> text.matches("\\d|" + NOTHING));
    }

    @Test
    void withoutAMajorityNobodyLeadsNothingIsLiveAndWritesHaveAnUnknownOutcome() throws Exception {
        String leader = browser.text("#health").replaceFirst(".*, (.) leads", "$1");
        List<String> others =
                Stream.of("a", "b", "c").filter(name -> !name.equals(leader)).toList();
        long start = numberIn(browser.text("#revision"));
        browser.click("#kill-" + others.get(0));
        browser.awaitText("#health", "^Degraded");
        startWriting();
        browser.click("#kill-" + others.get(1));
        browser.awaitText("#health", "^No majority: 1 of 3 up, no leader$");
        assertThat(browser.text("#trouble")).contains("Revive a member", "may still be applied");
        assertThat(browser.text("#members")).doesNotContain("leader");
        assertNothingIsLive();
        assertThat(browser.evaluate("fetch('status.json').then(answer => answer.text())"))
                .contains("\"leader\":\"\"")
                .doesNotContain("\"current\":true");
        browser.awaitText("#writes", "written, [1-9] with outcome unknown");
        checkScreens("no-majority");

        browser.click("#kill-" + leader);
        browser.awaitText("#health", "^Down: 0 of 3 up$");
        assertNothingIsLive();
        checkScreens("down");

        browser.click("#writer");
        long seen = numberIn(browser.text("#revision"));
        String keys = browser.text("#keys");
        browser.click("#revive-" + others.get(0));
        browser.awaitText("#health", "^No majority");
        assertThat(numberIn(browser.text("#revision")))
                .as("though the one member that is up has missed every write")
                .isEqualTo(seen);
        assertThat(browser.text("#keys")).isEqualTo(keys);
        assertNothingIsLive();

        browser.click("#revive-" + leader);
        browser.awaitText("#health", "^Degraded: 2 of 3 up");
        List<Long> outcomes = Stream.of(browser.text("#writes").split(", "))
                .map(StatusPageTest::numberIn)
                .toList();
        assertThat(numberIn(browser.text("#revision")) - start)
                .as("the writes applied, against those written and those with an unknown outcome")
                .isBetween(outcomes.get(0), outcomes.get(0) + outcomes.get(1));
    }

    @Test
    void aSlowedMemberShowsItsRoundTrip() throws Exception {
        browser.click("#slow-c");
        browser.awaitText(row("c"), "slowed\\s+[3-9]\\d\\d ms");
        assertThat(browser.text("#trouble")).contains("c is slowed");
        checkScreens("slowed");
    }

    @Test
    void aSelectionOutlivesRefreshes() throws Exception {
        dev.put(Map.of("s/chosen", utf8("first"), "s/other", utf8("1")));
        browser.type("#prefix", "s/");
        browser.awaitText("#matches", "^2 found$");
        browser.evaluate("getSelection().selectAllChildren(document.querySelector('#keys td + td'))");

        dev.put(Map.of("s/ahead", utf8("a new first row"), "s/other", utf8("2")));
        browser.awaitText("#matches", "^3 found$");
        assertThat(browser.evaluate("getSelection().toString()")).isEqualTo("first");

        dev.put("s/chosen", "second");
        browser.awaitText("#matches", "paused while text is selected");
        assertThat(browser.evaluate("getSelection().toString()")).isEqualTo("first");
        browser.evaluate("getSelection().removeAllRanges()");
        browser.awaitText("#keys", "second");
    }

    @Test
    void aLongValueIsCutBetweenCharactersAndCanBeReadWhole() throws Exception {
        String value = "x" + "é€😀".repeat(20_000) + "\nthe end";
        String longKey = "long/" + "k".repeat(9000);
        dev.put(Map.of(longKey + 1, new byte[] {'a', 0, (byte) 0xff}, longKey + 2, utf8(value)));
        browser.type("#prefix", "long/");
        browser.awaitText("#matches", "^2 found$");
        assertThat(browser.text("#keys tr + tr td + td")).matches("x(é€😀)+(é€?)?…");
        assertThat(browser.text("#keys td + td")).isEqualTo("a\\x00\\xff");
        checkScreens("long-values");

        browser.click("#keys tr + tr button");
        browser.awaitText("#entry-note", "180,009 bytes");
        assertThat(browser.text("#entry-key")).isEqualTo(longKey + 2);
        assertThat(browser.text("#entry-value")).isEqualTo(value);
        Screens.check(browser, "opened");
    }

    @Test
    void everyOneOfManyKeysIsOnSomePage() throws Exception {
        for (int first = 0; first < 500; first += 100) {
            Map<String, byte[]> entries = new HashMap<>();
            for (int key = first; key < first + 100; key++) entries.put("page/%03d".formatted(key), utf8("v" + key));
            dev.put(entries);
        }
        browser.type("#prefix", "page/");
        for (int first = 0; first < 500; first += 50) {
            if (first > 0) browser.evaluate("document.querySelector('#keys-next').click()");
            browser.awaitText("#matches", "^%d–%d of 500$".formatted(first + 1, first + 50));
            assertThat(browser.text("#keys"))
                    .startsWith("page/%03d".formatted(first))
                    .contains("page/%03d".formatted(first + 49));
        }
        assertThat(browser.count("#keys-next:disabled")).isOne();
        browser.click("#keys-previous");
        browser.awaitText("#matches", "^401–450 of 500$");
        checkScreens("paged");
    }

    @Test
    void aPlacedGroupIsShownWithItsVotersAndTheOneThatItLacks() throws Exception {
        try (Client admin = Hedgerow.client(dev.adminAddress()).start()) {
            admin.createGroup("orders", GroupOptions.of("kv").withReplicas(3)).join();
            browser.awaitText("#groups", "^orders\\s+settled\\s+[abc], [abc], [abc]");

            browser.click("#kill-c");
            browser.awaitText("#groups", "(?s)^orders\\s+short of replicas.*c \\(down\\)");
            Screens.check(browser, "placed");
            admin.deleteGroup("orders").join();
        }
    }

    @Test
    void aLargeClusterShowsWhatNeedsAttentionFirstAndTheRestOnSearch() throws Exception {
        try (MadeUpCluster large = new MadeUpCluster()) {
            browser.open(large.url());
            browser.awaitText("#health", "^Degraded: 199 of 200 up, node-1 leads$");
            assertThat(browser.text("#trouble")).contains("node-150 is out of reach", "149 groups are short");
            assertThat(browser.text("#zones")).contains("east: 66 of 67 up", MadeUpCluster.MARKUP + ": 66 of 66 up");
            assertThat(browser.text("#members"))
                    .startsWith("node-150")
                    .containsPattern("node-4\\s+witness\\s+up, but idle");
            assertThat(browser.text("#group-states")).contains("short of replicas: 149", "moving: 1", "settled: 9,850");
            assertThat(browser.text("#groups tr")).contains("short of replicas", "node-150 (east, down)");
            assertThat(browser.count("tbody tr")).isEqualTo(20);
            browser.awaitText(row("node-2"), "300 ms");
            Screens.check(browser, "large");

            browser.click("#members-next");
            browser.awaitText("#member-matches", "^11–20 of 200$");
            browser.type("#member-search", "node-199");
            browser.awaitText("#member-matches", "^1 found$");
            browser.click("#groups-next");
            browser.awaitText("#group-matches", "^11–20 of 10,000$");
            browser.evaluate("document.querySelector('#placement').scrollIntoView()");
            Screens.check(browser, "groups");
            browser.type("#group-search", "moving");
            browser.awaitText("#groups", "(?s)^mailbox-9950.*from node-150 to node-153$");
            assertThat(browser.count("b")).isZero();
        }
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void aFrozenServerAndThenAStoppedOneCannotBeReached() throws Exception {
        startWriting();
        dev.program.signal("STOP");
        assertUnreachable("No answer came", "frozen");

        dev.program.signal("CONT");
        browser.awaitText("#health", HEALTHY);
        browser.awaitText("#throughput", "[1-9]");
        assertThat(browser.count("#report.stale")).isZero();

        dev.program.kill();
        assertUnreachable("The connection failed", "stopped");
    }

    private static void startWriting() throws Exception {
        browser.click("#writer");
        browser.awaitText("#throughput", "[1-9]");
    }

    private static void assertUnreachable(String cause, String state) throws Exception {
        browser.awaitText("#health", "^Cannot reach the server$");
        assertThat(browser.text("#trouble")).contains(cause, "stale");
        assertThat(browser.text("#members")).contains("unknown").doesNotContain("up", "leader", "ms");
        assertThat(browser.count("#report.stale")).isOne();
        assertNothingIsLive();
        checkScreens(state);
    }

    private static void assertNothingIsLive() throws Exception {
        for (String rate : List.of("#throughput", "#latency", "#fast-path"))
            assertThat(browser.text(rate)).as(rate).isEqualTo(NOTHING);
        assertThat(browser.text("#store")).contains("last seen");
        assertThat(browser.text("#matches")).containsPattern("out of date|not refreshed");
    }

    private static void checkScreens(String state) throws Exception {
        assertThat(Screens.check(browser, state))
                .as("the buttons when %s", state)
                .isEqualTo(buttons);
    }

    /** Has the page keep every text that an element shows from now on, however briefly. */
    private static void record(String selector) throws Exception {
        browser.evaluate("""
                (node => {
                    node.texts = [node.textContent];
                    new MutationObserver(() => node.texts.push(node.textContent)).observe(node, {childList: true});
                })(document.querySelector('%s'))""".formatted(selector));
    }

    private static Stream<String> recorded(String selector) throws Exception {
        return browser.evaluate("document.querySelector('" + selector + "').texts.join('\\n')")
                .lines();
    }

    private static long numberIn(String text) {
        return Long.parseLong(text.replaceAll("\\D", ""));
    }

    private static String row(String member) {
        return "#members [data-id=" + member + "]";
    }

    private static byte[] utf8(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }

    private static void pressFromAnotherSite(String target) throws Exception {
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
