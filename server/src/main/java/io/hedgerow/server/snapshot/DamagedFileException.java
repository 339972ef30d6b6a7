package io.hedgerow.server.snapshot;

import java.io.IOException;

/** A file is not what its format demands. The message is a clause, for whoever knows the file's name to complete. */
final class DamagedFileException extends IOException {
    private static final long serialVersionUID = 1;

    DamagedFileException(String clause) {
        super(clause);
    }
}
