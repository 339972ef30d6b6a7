package io.hedgerow.internal.net;

import io.hedgerow.internal.env.Fuse;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Gets the news of a blown {@link Fuse} out, though the heap may be full. */
final class LastWords {
    /** Large enough for the default collector to give it a region of its own, which is what it hands out again. */
    private static final int RESERVE_BYTES = 768 << 10;

    private static final int NEEDED_BYTES = 128 << 10;
    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final int MAX_ATTEMPTS = 600;

    /** Shared by all loops of the process, as the heap is. */
    private static volatile byte @Nullable [] reserve;

    private LastWords() {}

    /** Sets heap aside for {@link #announce}. */
    static void prepare() {
        if (reserve == null) reserve = new byte[RESERVE_BYTES];
    }

    static void announce(Fuse fuse) {
        for (int attempt = 1; ; attempt++) {
            try {
                // A class that fails to initialize for want of heap is lost for good, so see first that there is some.
                reserve = null;
                reserve = new byte[NEEDED_BYTES];
                reserve = null;
                fuse.announce();
                return;
            } catch (Error failure) {
                if (attempt == MAX_ATTEMPTS) throw failure;
                LockSupport.parkNanos(PAUSE_NANOS);
            }
        }
    }
}
