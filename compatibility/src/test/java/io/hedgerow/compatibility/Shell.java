package io.hedgerow.compatibility;

import io.hedgerow.testing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;

/** One Bash session, which keeps its variables and jobs between steps, and ends at the first command that fails. */
final class Shell implements AutoCloseable {
    private static final String LOOP = """
            set -euo pipefail
            trap 'kill -KILL $(jobs -p) 2>/dev/null; tail -n 8 ./?.log >&2' EXIT
            for ((step = 1; ; step++)); do
              until [ -e step$step ]; do kill -0 $PPID; sleep 0.05; done
              source ./step$step
              echo "Step $step is done."
            done
            """;

    private final Path dir;
    private final Program bash;
    private int steps;

    Shell(Path dir, Map<String, String> variables) {
        this.dir = dir;
        bash = Program.start(dir, variables, List.of(Program.find("bash"), "-c", LOOP));
    }

    /** Returns what the commands printed on standard output. */
    String run(String commands) throws IOException {
        int before = bash.output().length();
        Path written = Files.writeString(dir.resolve("next-step"), commands);
        Files.move(written, dir.resolve("step" + ++steps), StandardCopyOption.ATOMIC_MOVE);
        String done = "Step " + steps + " is done.";
        String output = bash.awaitText(done).output();
        return output.substring(before, output.indexOf(done));
    }

    @Override
    public void close() {
        bash.close();
    }
}
