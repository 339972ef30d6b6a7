package io.hedgerow.server.rpc;

import io.hedgerow.kv.Allowance;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** The memory and the views of the store that a call's responses hold until they have been sent. Thread-safe. */
public final class ReplyAllowance implements Allowance {
    private final CallMemory memory;
    private final AtomicLong taken = new AtomicLong();
    private final List<Runnable> releases = new ArrayList<>(0);

    ReplyAllowance(CallMemory memory) {
        this.memory = memory;
    }

    @Override
    public void take(long bytes) {
        memory.takeForReply(bytes);
        taken.addAndGet(bytes);
    }

    @Override
    public synchronized void onceDone(Runnable release) {
        releases.add(release);
    }

    /** Gives it all back. The end of the call does this, and a stream may whenever it has sent all that it had read. */
    public synchronized void release() {
        long bytes = taken.getAndSet(0);
        if (bytes > 0) memory.replies.giveBack(bytes);
        releases.forEach(Runnable::run);
        releases.clear();
    }
}
