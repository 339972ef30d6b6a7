package io.hedgerow.internal.identity;

import io.hedgerow.internal.env.Disk;
import io.hedgerow.internal.env.Loop;
import io.hedgerow.spi.DiskFullException;
import java.io.IOException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Holds the node's durable identity, and saves changes to it one at a time. It belongs to the loop. */
public final class IdentityKeeper {
    private static final Logger LOG = LoggerFactory.getLogger(IdentityKeeper.class);

    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    /** Saves an identity together with whatever must be on the disk before or after it. It runs on the file worker. */
    public interface Saver<T> {
        T save(Disk disk) throws IOException;
    }

    private final Loop loop;
    private final Executor fileWorker;
    private final Disk disk;
    private final Consumer<Exception> onFailure;
    private volatile Identity current;
    private boolean saving;

    /** Owned by the file worker. */
    private boolean awaitingSpace;

    public IdentityKeeper(Identity saved, Loop loop, Executor fileWorker, Disk disk, Consumer<Exception> onFailure) {
        this.loop = loop;
        this.fileWorker = fileWorker;
        this.disk = disk;
        this.onFailure = onFailure;
        current = saved;
    }

    /** For any thread. */
    public Identity current() {
        return current;
    }

    /** Saves a change and then makes it current. If another is under way this does nothing, and the caller tries later. */
    public void change(Identity next, Runnable then) {
        Saver<Identity> alone = into -> {
            next.save(into);
            return next;
        };
        change(next, alone, saved -> then.run());
    }

    /** The same, with a saver that does more than write the identity. A full disk makes it run again. */
    public <T> void change(Identity next, Saver<T> saver, Consumer<T> then) {
        if (saving) return;
        current.checkSuccessor(next);
        saving = true;
        save(next, saver, then);
    }

    private <T> void save(Identity next, Saver<T> saver, Consumer<T> then) {
        fileWorker.execute(() -> {
            try {
                T result = saver.save(disk);
                awaitingSpace = false;
                loop.execute(() -> {
                    saving = false;
                    current = next;
                    then.accept(result);
                });
            } catch (DiskFullException e) {
                // One of the two files may have the change by now, so it cannot be given up for another.
                if (!awaitingSpace) LOG.error("{}. This member waits for space to be freed.", e.getMessage());
                awaitingSpace = true;
                loop.execute(() -> loop.schedule(RETRY_NANOS, () -> save(next, saver, then)));
            } catch (IOException e) {
                loop.execute(() -> onFailure.accept(e));
            }
        });
    }
}
