package io.hedgerow.internal.quepaxa;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Checks the Promela models in spec/ with spin, and that each fails once a rule is taken out. */
@Tag("thorough")
class SpinTest {
    private static final Path SPEC = Path.of("..", "spec");

    private static final int SAMPLES = 25;

    enum Model {
        NO_CRASH("slot.pml", true, "-DROUNDS=2"),
        RECORDERS_CRASH("slot.pml", true, "-DROUNDS=1", "-DRECORDERS_CRASH"),
        PROPOSER_CRASHES("slot.pml", true, "-DROUNDS=1", "-DPROPOSER_CRASHES"),
        ALL_CRASH("slot.pml", false, "-DROUNDS=2", "-DRECORDERS_CRASH", "-DPROPOSER_CRASHES"),
        MESSAGES("messages.pml", false, "-DROUNDS=2");

        final String file;
        final boolean exhaustive;
        final String options;

        Model(String file, boolean exhaustive, String... options) {
            this.file = file;
            this.exhaustive = exhaustive;
            this.options = String.join(" ", options);
        }
    }

    enum Removal {
        ADOPT_IN_PHASE_0(Model.NO_CRASH, "(PHASE(me.step) == 0 || PHASE(me.step) == 3 ->", "(PHASE(me.step) == 3 ->"),
        ADOPT_IN_PHASE_3(Model.NO_CRASH, "(PHASE(me.step) == 0 || PHASE(me.step) == 3 ->", "(PHASE(me.step) == 0 ->"),
        ADOPT_ON_CATCHING_UP(Model.NO_CRASH, "recorderStep, answer)\n    ::", "recorderStep, me.proposal)\n    ::"),
        TOP_ON_A_MAJORITY(Model.NO_CRASH, "me.tops == MAJORITY", "me.tops > 0"),
        SYNC_BEFORE_REPLYING(
                Model.RECORDERS_CRASH,
                "recordAndSync(); /* A reply waits for the disk. */",
                "if :: unsynced == 0 || unsynced == BIT(r) -> recordUnsynced() :: else -> recordAndSync() fi;"),
        NO_TOP_AFTER_A_RESTART(Model.PROPOSER_CRASHES, "ME.leads = false;", "ME.leads = true;"),
        IGNORE_LATE_REPLIES(Model.MESSAGES, ":: asked == me.step ->", ":: me.step <= LAST_STEP ->");

        final Model model;
        final String rule;
        final String without;

        Removal(Model model, String rule, String without) {
            this.model = model;
            this.rule = rule;
            this.without = without;
        }
    }

    @TempDir
    Path directory;

    @BeforeAll
    static void needSpinAndGcc() {
        boolean installed = Stream.of("spin", "gcc")
                .allMatch(program -> Arrays.stream(System.getenv("PATH").split(File.pathSeparator))
                        .anyMatch(folder -> Files.isExecutable(Path.of(folder, program))));
        assumeTrue(installed || "true".equals(System.getenv("CI")), "spin and gcc are not installed");
    }

    @ParameterizedTest
    @EnumSource
    void noTwoValuesAreDecided(Model model) throws Exception {
        copyModels(UnaryOperator.identity());

        assertThat(check(model, "-O1"))
                .allSatisfy(report -> assertThat(report)
                        .contains("errors: 0")
                        .doesNotContain("Search not completed", "max search depth too small"));
    }

    @ParameterizedTest
    @EnumSource
    void removingARuleIsCaught(Removal removal) throws Exception {
        copyModels(text -> text.replace(removal.rule, removal.without));

        assertThat(check(removal.model, "-O0")).anyMatch(report -> report.contains("assertion violated"));
    }

    private void copyModels(UnaryOperator<String> edit) throws IOException {
        for (String file : List.of("rules.pml", "slot.pml", "messages.pml")) {
            Files.writeString(directory.resolve(file), edit.apply(Files.readString(SPEC.resolve(file))));
        }
    }

    /** A model too large to exhaust is sampled: each run takes a seeded random way until its table of bits is full. */
    private List<String> check(Model model, String optimization) throws Exception {
        String search = model.exhaustive ? "" : " -DBITSTATE -DT_RAND -DP_RAND";
        run("spin " + model.options + " -a " + model.file);
        run("gcc " + optimization + " -w -DSAFETY -DNOREDUCE" + search + " -o pan pan.c");
        if (model.exhaustive) return List.of(run("./pan -n -w21"));
        List<String> reports = new ArrayList<>();
        for (int seed = 1; seed <= SAMPLES; seed++) reports.add(run("./pan -n -w13 -k1 -RS" + seed));
        return reports;
    }

    private String run(String command) throws Exception {
        Path output = directory.resolve("output");
        Process process = new ProcessBuilder(command.split(" "))
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(process.waitFor(5, TimeUnit.MINUTES))
                    .as("%s ends", command)
                    .isTrue();
        } finally {
            process.destroyForcibly();
        }
        String text = Files.readString(output);
        assertThat(process.exitValue()).as("%s%n%s", command, text).isZero();
        return text;
    }
}
