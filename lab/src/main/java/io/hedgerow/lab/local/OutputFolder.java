package io.hedgerow.lab.local;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The folder for a run's results, which is checked before the run and not after it. */
public final class OutputFolder {
    private OutputFolder() {}

    public static void prepare(Path out) throws IOException {
        try {
            Files.createDirectories(out);
        } catch (IOException e) {
            throw new IOException("cannot make the directory " + out + ": " + e, e);
        }
        if (!Files.isWritable(out)) throw new IOException("cannot write in " + out);
    }
}
