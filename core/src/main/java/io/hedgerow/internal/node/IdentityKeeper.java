package io.hedgerow.internal.node;

import io.hedgerow.internal.env.Environment;
import io.hedgerow.spi.DiskFullException;
import java.io.IOException;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Holds the node's durable identity on the loop, and saves changes to it one at a time. */
final class IdentityKeeper {
    private static final Logger LOG = LoggerFactory.getLogger(IdentityKeeper.class);

    private final Environment environment;
    private final Consumer<Exception> onFailure;
    private Identity current;
    private boolean saving;

    IdentityKeeper(Environment environment, Identity saved, Consumer<Exception> onFailure) {
        this.environment = environment;
        this.onFailure = onFailure;
        current = saved;
    }

    Identity current() {
        return current;
    }

    /** Saves a change and then makes it current. If another is under way or the disk is full, the caller tries later. */
    void change(Identity next, Runnable then) {
        if (saving) return;
        saving = true;
        environment.fileWorker().execute(() -> {
            try {
                next.save(environment.disk());
                environment.loop().execute(() -> {
                    saving = false;
                    current = next;
                    then.run();
                });
            } catch (IOException e) {
                environment.loop().execute(() -> failed(next, e));
            }
        });
    }

    /** One of the two files may have the change by now, so only that of the addresses, a mere hint, can be given up. */
    private void failed(Identity next, IOException failure) {
        if (failure instanceof DiskFullException && next.phase() == current.phase()) {
            LOG.debug("Could not save the members' addresses", failure);
            saving = false;
        } else {
            onFailure.accept(failure);
        }
    }
}
