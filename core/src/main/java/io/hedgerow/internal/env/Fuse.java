package io.hedgerow.internal.env;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a node from going on after a step that was cut short. An {@link Error} can be thrown between any two
 * instructions, and what is then left in memory may report as saved a record that was never written. So the first
 * failure that escapes a task <i>blows</i> the fuse, and from then on no task runs. To the disk and to the other members
 * that is a crash, from which the next start recovers.
 *
 * <p>An environment runs all its tasks but callbacks through {@link #run}. When the fuse blows, it closes its sockets and
 * then calls {@link #announce} in place of the loop's next task. Blowing takes no heap. Thread-safe.
 */
public final class Fuse {
    private static final int MAX_CAUSES = 16;

    /** A task that only lets go of something, and so runs even after the fuse has blown. */
    public interface Release extends Runnable {}

    private final Runnable stopLoop;
    private volatile @Nullable Throwable cause;
    private @Nullable Consumer<Throwable> owner;
    private boolean announced;

    /** {@code stopLoop} is run once, on the thread that failed, and must lead to {@link #announce}. */
    public Fuse(Runnable stopLoop) {
        this.stopLoop = stopLoop;
    }

    /**
     * Whether a failure in a user's code says that this process is in trouble, and nothing about what the code was
     * given. A stack that overflows does so again on every member, so it is not such a failure.
     */
    public static boolean isFatal(Throwable failure) {
        Throwable each = failure;
        for (int depth = 0; each != null && depth < MAX_CAUSES; depth++, each = each.getCause()) {
            if (each instanceof VirtualMachineError && !(each instanceof StackOverflowError)) return true;
        }
        return false;
    }

    /** Says why a node whose fuse has blown is stopping, and what its operator can do. */
    public static String explain(Throwable cause) {
        return cause instanceof OutOfMemoryError
                ? "it ran out of memory (" + cause + "); start it again, with more if this recurs"
                : "a step was cut short by " + cause + "; start it again to recover from what was saved";
    }

    /** Runs a task unless the fuse has blown, and blows it if the task throws. */
    public void run(Runnable task) {
        if (cause != null && !(task instanceof Release)) return;
        try {
            task.run();
        } catch (Throwable failure) {
            blow(failure);
        }
    }

    public void blow(Throwable failure) {
        synchronized (this) {
            if (cause != null) return;
            cause = failure;
        }
        stopLoop.run();
    }

    public boolean isBlown() {
        return cause != null;
    }

    /**
     * Names who ends the open calls once the fuse has blown. It has the loops' state to itself, must not trust it, and is
     * called again if it throws.
     */
    public void onBlown(Consumer<Throwable> handler) {
        boolean late;
        synchronized (this) {
            owner = handler;
            late = announced;
        }
        if (late) announce();
    }

    /** Tells the owner, if the fuse has blown. No task may be running on any loop. */
    public void announce() {
        Throwable failure = cause;
        if (failure == null) return;
        Consumer<Throwable> handler;
        synchronized (this) {
            announced = true;
            handler = owner;
        }
        if (handler != null) handler.accept(failure);
    }
}
