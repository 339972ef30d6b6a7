package io.hedgerow.server.http;

import io.hedgerow.server.memory.Pool;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Bounds the responses that clients have yet to read. Netty queues them without limit, and flow control holds back only
 * their sending. Above half the limit, long responses wait for their turn and connections that have stalled are closed.
 * Short ones are never held back, so above the limit the connection that holds most is closed: an error would say that a
 * write was not done.
 */
final class ResponseBudget {
    private static final Logger LOG = LoggerFactory.getLogger(ResponseBudget.class);
    /** Roughly what a queued write takes besides its bytes. */
    private static final int WRITE_OVERHEAD_BYTES = 256;

    /** A connection that holds less has its turn before the others. */
    private static final int FAIR_BYTES = 16 * 1024;

    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    private final LongSupplier limit;
    private final AtomicLong total = new AtomicLong();
    /** Those that have been neither dropped nor closed. */
    private final Set<Account> accounts = ConcurrentHashMap.newKeySet();

    private long nextSearchAt = System.nanoTime();

    ResponseBudget(LongSupplier limit) {
        this.limit = limit;
    }

    Account open(Channel channel, Fuse fuse) {
        Account account = new Account(channel, fuse);
        accounts.add(account);
        channel.closeFuture().addListener(closed -> accounts.remove(account));
        return account;
    }

    long used() {
        return total.get();
    }

    /** Counts afresh, since the total includes connections that are already closing. */
    private synchronized void dropTheWorst() {
        List<Account> open = List.copyOf(accounts);
        if (open.stream().mapToLong(Account::held).sum() <= limit.getAsLong()) return;
        open.stream().max(Comparator.comparingLong(Account::held)).ifPresent(Account::drop);
    }

    private synchronized void dropTheStalled() {
        long now = System.nanoTime();
        if (now - nextSearchAt < 0) return;
        nextSearchAt = now + RETRY_NANOS;
        record Holder(Account account, long bytes) {}
        List<Holder> mostFirst = accounts.stream()
                .map(account -> new Holder(account, account.held()))
                .filter(holder -> holder.bytes() > 0)
                .sorted(Comparator.comparingLong(Holder::bytes).reversed())
                .toList();
        long excess = mostFirst.stream().mapToLong(Holder::bytes).sum() - limit.getAsLong() / 2;
        for (Holder holder : mostFirst) {
            if (excess <= 0 || now - holder.account().keptUpAt < Pool.PATIENCE_NANOS) continue;
            holder.account().drop();
            excess -= holder.bytes();
        }
    }

    /** One connection's share. It is used on the connection's loop, except to be dropped. */
    final class Account {
        private final Channel channel;
        private final Fuse fuse;
        private final AtomicLong held = new AtomicLong();
        private final Set<Exchange> waiting = new LinkedHashSet<>();
        private boolean turnsDue;
        private boolean retryDue;
        private volatile long keptUpAt;
        private volatile boolean dropped;

        private Account(Channel channel, Fuse fuse) {
            this.channel = channel;
            this.fuse = fuse;
        }

        /** Drops a connection, perhaps this one, if the budget is spent. */
        void makeRoom() {
            if (!dropped && total.get() > limit.getAsLong()) dropTheWorst();
        }

        /** If so nothing more may be sent, or a response with a gap could look whole. */
        boolean isDropped() {
            return dropped;
        }

        /** Whether an exchange may produce more. If not, it is told when it may. */
        boolean hasRoomFor(Exchange exchange) {
            if (hasRoom()) return true;
            waiting.add(exchange);
            retryLater();
            return false;
        }

        void forget(Exchange exchange) {
            if (!waiting.isEmpty()) waiting.remove(exchange);
        }

        /** Counts a write until it has reached the socket, or failed. */
        ChannelFuture charge(ChannelFuture write, int bytes) {
            long cost = (long) bytes + WRITE_OVERHEAD_BYTES;
            if (held() == 0 || bytes >= FAIR_BYTES) keptUpAt = System.nanoTime();
            add(cost);
            return write.addListener(done -> {
                add(-cost);
                fuse.check(done.cause());
                if (waiting.isEmpty() || turnsDue || !hasRoom()) return;
                turnsDue = true;
                // Later, because this may run inside a flush.
                fuse.execute(channel.eventLoop(), this::giveTurns);
            });
        }

        private boolean hasRoom() {
            long all = total.get();
            long most = limit.getAsLong();
            return all <= most / 2 || (held() < FAIR_BYTES && all <= most / 4 * 3);
        }

        private void giveTurns() {
            turnsDue = false;
            for (int left = waiting.size(); left > 0 && !waiting.isEmpty() && hasRoom(); left--) {
                Exchange next = waiting.iterator().next();
                waiting.remove(next);
                next.receiver().writable();
            }
        }

        /** Room that other connections give back is noticed only by looking. */
        private void retryLater() {
            if (retryDue) return;
            retryDue = true;
            channel.eventLoop().schedule(() -> fuse.run(this::retry), RETRY_NANOS, TimeUnit.NANOSECONDS);
        }

        private void retry() {
            retryDue = false;
            giveTurns();
            if (waiting.isEmpty() || dropped) return;
            dropTheStalled();
            retryLater();
        }

        private void add(long bytes) {
            held.addAndGet(bytes);
            total.addAndGet(bytes);
        }

        private long held() {
            return held.get();
        }

        private void drop() {
            dropped = true;
            accounts.remove(this);
            LOG.warn(
                    "Closing the connection of client {}: it has left {} bytes of responses unread",
                    channel.remoteAddress(),
                    held());
            // Later, because the caller may be in the middle of a write to it.
            fuse.execute(channel.eventLoop(), channel::close);
        }
    }
}
