package io.hedgerow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each list of endpoints ends with a malformed one, so that nothing is dialled even if the rule is broken. */
class PlaintextEndpointsTest {
    private static final String MALFORMED = "ftp://malformed";

    @ParameterizedTest
    @ValueSource(strings = {"status", "admin members", "get key", "put key value"})
    void beyondLoopbackACommandSendsPlaintextOnlyToAnHttpEndpoint(String command) {
        assertThat(errorsOf(command, "192.0.2.1:2379")).contains("beyond loopback", "write http://192.0.2.1:2379");
        assertThat(errorsOf(command, "http://192.0.2.1:2379"))
                .contains(MALFORMED)
                .doesNotContain("beyond loopback");
    }

    private static String errorsOf(String command, String endpoint) {
        String[] arguments = (command + " --endpoints=" + endpoint + "," + MALFORMED).split(" ");
        StringWriter errors = new StringWriter();
        assertThat(Main.commandLine(arguments).setErr(new PrintWriter(errors)).execute(arguments))
                .isNotZero();
        return errors.toString();
    }
}
