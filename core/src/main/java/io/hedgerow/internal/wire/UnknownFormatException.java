package io.hedgerow.internal.wire;

import java.io.IOException;

/** Something stored is intact, and in a format that this release does not read. It must not be repaired. */
public final class UnknownFormatException extends IOException {
    private static final long serialVersionUID = 1;

    public UnknownFormatException(String what, int found, int known) {
        super(what + " has format " + found + ", and this release of Hedgerow reads only "
                + (known == 1 ? "format 1" : "formats 1 to " + known)
                + ". Nothing was changed; run the release that wrote it.");
    }
}
