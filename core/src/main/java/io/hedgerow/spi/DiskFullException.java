package io.hedgerow.spi;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A write found no room. Unlike other failures of storage it passes, so the write may be tried again. */
public final class DiskFullException extends IOException {
    private static final long serialVersionUID = 1;

    public DiskFullException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
