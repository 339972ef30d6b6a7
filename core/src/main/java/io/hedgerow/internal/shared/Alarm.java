package io.hedgerow.internal.shared;

import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.env.Loop;
import org.jspecify.annotations.Nullable;

/** One wake-up time that is cheap to move: the loop's timer is touched only when the time moves earlier. */
public final class Alarm {
    private final Loop loop;
    private final Runnable action;
    private long due = Host.NEVER;
    private long armedFor = Host.NEVER;
    private Loop.@Nullable Timer timer;

    public Alarm(Loop loop, Runnable action) {
        this.loop = loop;
        this.action = action;
    }

    public void set(long time) {
        due = time;
        if (time >= armedFor) return;
        if (timer != null) timer.cancel();
        armedFor = time;
        timer = loop.schedule(Math.max(0, time - loop.nanoTime()), this::fire);
    }

    public void cancel() {
        if (timer != null) timer.cancel();
        timer = null;
        due = Host.NEVER;
        armedFor = Host.NEVER;
    }

    private void fire() {
        timer = null;
        armedFor = Host.NEVER;
        if (loop.nanoTime() < due) {
            set(due);
        } else {
            due = Host.NEVER;
            action.run();
        }
    }
}
