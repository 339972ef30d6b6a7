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
        // Only these two are described, since all of an archive stays in a server's memory.
        Main.commandLine("serve").parseArgs("serve", "--name", "rehearsal");
        Main.commandLine("put").parseArgs("put", "key", "value");
        Rehearsal.run(Path.of(args[0]));
    }
}
