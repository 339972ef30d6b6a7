package io.hedgerow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.hedgerow.cli.process.Jar;
import io.hedgerow.testing.FreePorts;
import io.hedgerow.testing.Program;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A newcomer's first minutes. */
class DevIT {
    @TempDir
    Path dir;

    @Test
    void servesOurOwnCommandsStopsCleanlyAndKeepsItsData() throws IOException {
        try (Program dev = Jar.start(dir, "dev", "--port", "0")) {
            String all = endpoints(dev);
            assertThat(dev.output())
                    .contains(
                            "quepaxa", dir.toRealPath().resolve("dev.hedgerow").toString(), "./hedgerow put");

            assertThat(run(all, "put", "kept", "hello")).isEqualTo("OK\n");
            Jar.start(dir, "put", "--endpoints", all, "gone")
                    .feed("two\nlines".getBytes(StandardCharsets.UTF_8))
                    .awaitSuccess();
            assertThat(run("127.0.0.1:" + FreePorts.next() + "," + all, "get", "--prefix", ""))
                    .isEqualTo("gone\ntwo\nlines\nkept\nhello\n");
            assertThat(run(all, "del", "--json", "gone")).contains("\"deleted\":\"1\"");

            // SIGTERM takes the same path as Ctrl-C, which a build that runs in the background would have us ignore.
            dev.signal("TERM");
            dev.awaitExit();
            assertThat(dev.output()).contains("Stopped. The data stays in");
            assertThat(dev.errors()).doesNotContain("Exception", "ERROR");
        }
        try (Program dev = Jar.start(dir, "dev", "--port", "0")) {
            assertThat(run(endpoints(dev), "get", "--prefix", "")).isEqualTo("kept\nhello\n");
        }
    }

    @Test
    void servesStockEtcdctl() {
        Program.find("etcdctl");
        try (Program dev = Jar.start(dir, "dev", "--port", "0")) {
            String all = endpoints(dev);
            assertThat(Program.etcdctl(dir, all, "put", "greeting", "hello").awaitSuccess())
                    .isEqualTo("OK\n");
            assertThat(Program.etcdctl(dir, all, "get", "greeting").awaitSuccess())
                    .isEqualTo("greeting\nhello\n");
            assertThat(Program.etcdctl(dir, all, "del", "greeting").awaitSuccess())
                    .isEqualTo("1\n");
            assertThat(Program.etcdctl(dir, all, "get", "greeting").awaitSuccess())
                    .isEmpty();

            String status = Program.etcdctl(dir, all, "endpoint", "status", "-w", "fields")
                    .awaitSuccess();
            assertThat(field(status, "MemberID"))
                    .hasSize(3)
                    .doesNotHaveDuplicates()
                    .containsAll(field(status, "Leader"));
            assertThat(field(status, "Leader")).hasSize(3);
        }
    }

    static String endpoints(Program dev) {
        return dev.awaitText("Ctrl-C").output().replaceFirst("(?s).*Endpoints: (\\S+).*", "$1");
    }

    private static List<String> field(String fields, String name) {
        return Pattern.compile("\"" + name + "\" : (\\d+)")
                .matcher(fields)
                .results()
                .map(found -> found.group(1))
                .toList();
    }

    private String run(String endpoints, String... arguments) {
        return Jar.start(
                        dir,
                        Stream.concat(Stream.of(arguments), Stream.of("--endpoints", endpoints))
                                .toArray(String[]::new))
                .awaitSuccess();
    }
}
