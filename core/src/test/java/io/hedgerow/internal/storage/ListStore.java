package io.hedgerow.internal.storage;

import io.hedgerow.internal.env.Environment;
import io.hedgerow.internal.env.ManualLoop;
import io.hedgerow.internal.settings.Limits;
import io.hedgerow.internal.shared.Meters;
import io.hedgerow.spi.LogStore;
import io.hedgerow.spi.LogStore.Visitor;
import io.hedgerow.spi.MetricsSink;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A log in which a test says what is damaged and what was trimmed. */
public final class ListStore implements LogStore {
    final List<LogWriter.Item> records = new ArrayList<>();
    final Set<Long> damaged = new HashSet<>();
    final Set<Long> unreadable = new HashSet<>();
    long first = 1;

    /** Recovers this store, and returns a log that writes to it on the given loop. */
    public SharedLog open(GroupRecovery recovery, ManualLoop loop) {
        // Only executors are asked for, and the one loop stands in for them all.
        Environment environment = (Environment) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Environment.class}, (proxy, method, arguments) -> loop);
        return new SharedLog(
                environment, this, recover(recovery), Limits.DEFAULT, new Meters(MetricsSink.NONE), failure -> {
                    throw new AssertionError(failure);
                });
    }

    @Override
    public long recover(Visitor visitor) {
        for (long number = first; number <= records.size(); number++) {
            LogWriter.Item item = records.get((int) number - 1);
            if (unreadable.contains(number)) visitor.lost("here");
            else if (damaged.contains(number)) visitor.damaged(number, item.group(), item.tag(), "here");
            else visitor.record(number, item.group(), item.tag(), ByteBuffer.wrap(item.payload()));
        }
        return records.size() + 1;
    }

    @Override
    public void append(long group, long tag, byte[] payload) {
        records.add(new LogWriter.Item(group, tag, payload));
    }

    @Override
    public byte[] read(long number) throws IOException {
        if (number < first || damaged.contains(number) || unreadable.contains(number)) throw new IOException("gone");
        return records.get((int) number - 1).payload();
    }

    @Override
    public void discardBefore(long number) {
        first = number;
    }

    @Override
    public long nextDiscardPoint() {
        return 0;
    }

    @Override
    public long sizeBytes() {
        return 0;
    }

    @Override
    public void sync() {}

    @Override
    public void idle() {}

    @Override
    public void close() {}
}
