package io.hedgerow.cli.log;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.slf4j.event.Level;

class LogLineTest {
    private static final String AWKWARD = "a \"name\"\r\n2027 ERROR \033[2J\\ é";

    private final LogLine line =
            new LogLine(Instant.EPOCH, Level.WARN, "io.hedgerow.Mesh", AWKWARD, new IOException(AWKWARD));

    @Test
    void anyTextStaysInsideItsJsonString() throws IOException {
        assertThat(line.json()).hasLineCount(1);
        JsonNode entry = new ObjectMapper().readTree(line.json());
        assertThat(entry.get("msg").asText()).isEqualTo(AWKWARD);
        assertThat(entry.get("stacktrace").asText()).contains(AWKWARD, "LogLineTest");
    }

    @Test
    void noTextBeginsALineOfTheConsole() {
        assertThat(line.text().lines().filter(each -> !each.startsWith("\t")))
                .singleElement()
                .asString()
                .endsWith(" WARN Mesh - a \"name\"\\x0d\\n2027 ERROR \\x1b[2J\\ é");
        assertThat(line.text()).doesNotContain("\033");
    }
}
