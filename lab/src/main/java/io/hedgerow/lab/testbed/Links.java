package io.hedgerow.lab.testbed;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;

/** The emulated network of a {@link RealTestbed}, shared by its members. Links have no delay until they are given one. */
final class Links implements AutoCloseable {
    /** One member's state, as the network sees it. */
    static final class End {
        final LongAdder bytesSent = new LongAdder();
        final AtomicLongArray nanosTo;
        volatile double slowdown = 1;
        /** Nothing more is carried to or from it. */
        volatile boolean gone;
        /** It is gone, and its connections are closed and refused. */
        volatile boolean killed;

        End(int members) {
            nanosTo = new AtomicLongArray(members);
        }
    }

    private final Setup setup;
    private final List<String> addresses;
    private final List<End> ends;
    private final List<Runnable> killListeners = new CopyOnWriteArrayList<>();
    private final ScheduledExecutorService timer = new ScheduledThreadPoolExecutor(
            1, Executors.defaultThreadFactory(), new ThreadPoolExecutor.DiscardPolicy());

    Links(Setup setup, List<String> addresses) {
        this.setup = setup;
        this.addresses = addresses;
        ends = addresses.stream().map(address -> new End(addresses.size())).toList();
    }

    End end(int member) {
        return ends.get(member);
    }

    int memberAt(String address) {
        return addresses.indexOf(address);
    }

    void delaySends(int member, Duration extra) {
        for (int to = 0; to < ends.size(); to++) {
            end(member).nanosTo.set(to, Sites.oneWayNanos(setup.sites(), member, to) + extra.toNanos());
        }
    }

    /** How much longer than a standard machine this member takes to send or receive so many bytes. */
    long extraNanos(int member, int bytes) {
        return Math.round(Hardware.STANDARD.processorNanos(bytes) * (end(member).slowdown - 1));
    }

    void kill(int member) {
        end(member).gone = true;
        end(member).killed = true;
        killListeners.forEach(Runnable::run);
    }

    void onKill(Runnable listener) {
        killListeners.add(listener);
    }

    void after(long nanos, Runnable task) {
        timer.schedule(task, nanos, TimeUnit.NANOSECONDS);
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }
}
