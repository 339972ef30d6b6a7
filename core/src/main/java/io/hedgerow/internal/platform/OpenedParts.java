package io.hedgerow.internal.platform;

import java.util.ArrayDeque;
import java.util.Deque;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a start has opened so far. Used in a {@code try} statement, it closes all of that, newest first, however the
 * start fails. A catch clause would miss an {@code Error}, and one thread left running keeps the JVM alive.
 */
public final class OpenedParts implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(OpenedParts.class);

    private final Deque<AutoCloseable> opened = new ArrayDeque<>();

    public <T extends AutoCloseable> T add(T part) {
        opened.push(part);
        return part;
    }

    /** Leaves all the parts open, since {@code whole} now owns them. */
    public <T> T keep(T whole) {
        opened.clear();
        return whole;
    }

    @Override
    public void close() {
        AutoCloseable part = opened.poll();
        if (part == null) return;
        try {
            part.close();
        } catch (Throwable e) {
            LOG.warn("Could not close a part after a failed start", e);
        } finally {
            close(); // even if there was no memory for the warning
        }
    }
}
