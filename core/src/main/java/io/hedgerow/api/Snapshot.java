package io.hedgerow.api;

import java.io.IOException;
import java.io.OutputStream;

/** A frozen view of a state machine. It is written out on a background thread while commands go on applying. */
@FunctionalInterface
public interface Snapshot {
    /** Writes the view. Called at most once. The stream is buffered and need not be closed. */
    void writeTo(OutputStream out) throws IOException;

    /** Releases the view, whether or not it was written. */
    default void close() {}
}
