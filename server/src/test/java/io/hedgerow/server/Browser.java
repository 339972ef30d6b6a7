package io.hedgerow.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.hedgerow.testing.FreePorts;
import io.hedgerow.testing.Program;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;

/** Headless Chromium, driven through the few WebDriver commands that the tests need. */
final class Browser implements AutoCloseable {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final Program driver;
    private final String session;

    Browser(Path dir) throws Exception {
        List<String> arguments = new ArrayList<>(List.of(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-sync",
                "--disable-background-networking",
                "--disable-component-update",
                "--window-size=1100,900",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--user-data-dir=" + dir.resolve("profile")));
        if (System.getProperty("user.name").equals("root")) arguments.add("--no-sandbox");
        Map<String, Object> options =
                Map.of("goog:chromeOptions", Map.of("binary", Program.find("chromium"), "args", arguments));
        int port = FreePorts.next();
        driver = Program.start(dir, List.of(Program.find("chromedriver"), "--port=" + port));
        try {
            driver.awaitText("started successfully");
            String root = "http://127.0.0.1:" + port + "/session";
            session = root + "/"
                    + post(root, Map.of("capabilities", Map.of("alwaysMatch", options)))
                            .path("sessionId")
                            .asText();
        } catch (Exception | AssertionError failure) {
            driver.close();
            throw failure;
        }
    }

    void open(String url) throws Exception {
        post(session + "/url", Map.of("url", url));
    }

    /** The value of a JavaScript expression, once it has one if it is a promise. */
    String evaluate(String expression) throws Exception {
        return post(session + "/execute/sync", Map.of("script", "return " + expression, "args", List.of()))
                .asText();
    }

    void click(String selector) throws Exception {
        post(element(selector) + "/click", Map.of());
    }

    void type(String selector, String text) throws Exception {
        post(element(selector) + "/value", Map.of("text", text));
    }

    /** Waits until an element's visible text contains a match of a regular expression. */
    void awaitText(String selector, String pattern) {
        await().atMost(Duration.ofSeconds(60))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(100))
                .untilAsserted(() -> assertThat(text(selector)).containsPattern(pattern));
    }

    /** The visible text of the first element that matches, or nothing if there is none. */
    String text(String selector) throws Exception {
        return evaluate("document.querySelector('" + selector + "')?.innerText ?? ''");
    }

    int count(String selector) throws Exception {
        return Integer.parseInt(evaluate("document.querySelectorAll('" + selector + "').length"));
    }

    /** What a screen reader calls an element. */
    String accessibleName(String selector) throws Exception {
        return send(HttpRequest.newBuilder(URI.create(element(selector) + "/computedlabel")))
                .asText();
    }

    /** Sets the size of the page, which can be narrower than Chromium lets a window be. */
    void resize(int width, int height) throws Exception {
        Map<String, Object> size = Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false);
        devTools("Emulation.setDeviceMetricsOverride", size);
    }

    /** Saves a picture of the page, if the system property {@code screenshots} names a folder for it. */
    void photograph(String name) throws Exception {
        String folder = System.getProperty("screenshots");
        if (folder == null) return;
        String picture =
                devTools("Page.captureScreenshot", Map.of()).path("data").asText();
        Files.write(
                Files.createDirectories(Path.of(folder)).resolve(name + ".png"),
                Base64.getDecoder().decode(picture));
    }

    @Override
    public void close() {
        driver.close();
    }

    private JsonNode devTools(String command, Map<String, ?> parameters) throws Exception {
        return post(session + "/goog/cdp/execute", Map.of("cmd", command, "params", parameters));
    }

    private String element(String selector) throws Exception {
        return session + "/element/"
                + post(session + "/element", Map.of("using", "css selector", "value", selector))
                        .elements()
                        .next()
                        .asText();
    }

    private static JsonNode post(String url, Object body) throws Exception {
        return send(HttpRequest.newBuilder(URI.create(url))
                .POST(HttpRequest.BodyPublishers.ofString(JSON.writeValueAsString(body))));
    }

    private static JsonNode send(HttpRequest.Builder request) throws Exception {
        String answer = Solo.send(request);
        assertThat(answer).startsWith("200 ");
        return JSON.readTree(answer.substring("200 ".length())).path("value");
    }
}
