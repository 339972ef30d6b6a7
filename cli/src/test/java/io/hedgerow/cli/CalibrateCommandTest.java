package io.hedgerow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CalibrateCommandTest {
    private final StringWriter printed = new StringWriter();

    @TempDir
    Path folder;

    private int run(String... args) {
        return Main.commandLine()
                .setOut(new PrintWriter(printed))
                .setErr(new PrintWriter(printed))
                .execute(args);
    }

    @Test
    void checksWhereItWillSaveBeforeItMeasures() {
        assertThat(run("calibrate", "--out", folder.resolve("absent/costs.json").toString()))
                .isOne();
        assertThat(printed.toString()).contains("cannot save to").doesNotContain("Measuring");
    }
}
