package io.hedgerow.cli;

import io.hedgerow.cli.log.Logs;
import io.hedgerow.server.dev.Rehearsal;
import java.io.IOException;
import java.nio.file.Path;

/** The build's entry to a {@link Rehearsal}, which loads the command line's classes too. It takes a scratch directory. */
final class Rehearse {
    private Rehearse() {}

    public static void main(String[] args) throws IOException {
        Logs.install();
        Main.commandLine().parseArgs("serve", "--name", "rehearsal");
        Rehearsal.run(Path.of(args[0]));
    }
}
