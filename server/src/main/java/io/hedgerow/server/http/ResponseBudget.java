package io.hedgerow.server.http;

import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Bounds the responses that clients have yet to read. Netty queues them without limit, and flow control holds back only
 * their sending. Over the limit the connection that holds most is closed: an error would say that a write was not done.
 */
final class ResponseBudget {
    static final ResponseBudget OF_HEAP =
            new ResponseBudget(Runtime.getRuntime().maxMemory() / 4);

    private static final Logger LOG = LoggerFactory.getLogger(ResponseBudget.class);
    /** Roughly what a queued write takes besides its bytes. */
    private static final int WRITE_OVERHEAD_BYTES = 256;

    private final long limit;
    private final AtomicLong total = new AtomicLong();
    /** Those that have been neither dropped nor closed. */
    private final Set<Account> accounts = ConcurrentHashMap.newKeySet();

    ResponseBudget(long limit) {
        this.limit = limit;
    }

    Account open(Channel channel) {
        Account account = new Account(channel);
        accounts.add(account);
        channel.closeFuture().addListener(closed -> accounts.remove(account));
        return account;
    }

    /** Counts afresh, since the total includes connections that are already closing. */
    private synchronized void dropTheWorst() {
        List<Account> open = List.copyOf(accounts);
        if (open.stream().mapToLong(Account::held).sum() <= limit) return;
        open.stream().max(Comparator.comparingLong(Account::held)).ifPresent(Account::drop);
    }

    /** One connection's share. */
    final class Account {
        private final Channel channel;
        private final AtomicLong held = new AtomicLong();
        private volatile boolean dropped;

        private Account(Channel channel) {
            this.channel = channel;
        }

        /** Drops a connection, perhaps this one, if the budget is spent. */
        void makeRoom() {
            if (!dropped && total.get() > limit) dropTheWorst();
        }

        /** If so nothing more may be sent, or a response with a gap could look whole. */
        boolean isDropped() {
            return dropped;
        }

        /** Counts a write until it has reached the socket, or failed. */
        ChannelFuture charge(ChannelFuture write, int bytes) {
            long cost = (long) bytes + WRITE_OVERHEAD_BYTES;
            add(cost);
            return write.addListener(done -> add(-cost));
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
            channel.eventLoop().execute(channel::close);
        }
    }
}
