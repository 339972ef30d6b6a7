package io.hedgerow.internal.quepaxa;

import io.hedgerow.internal.consensus.Host;
import java.util.Arrays;

/**
 * Linearizable reads with no write and no clock. Whatever was decided was recorded by a majority, so the highest slot
 * that any majority has heard of covers it. The leader has no shortcut, since the others can decide without it.
 */
final class Reads {
    private static final long NONE = Long.MIN_VALUE;

    private final Host<Message> host;
    private final Peers peers;
    private final Slots slots;
    private final Delays delays;

    /** For each voter, the latest read that it has answered, and with which slot. An answer serves earlier reads too. */
    private final long[] answered;

    private final long[] highest;

    private long wanted = NONE;
    private long polled = NONE;
    private long served = NONE;
    private long polledAt;
    private int resends;

    Reads(Host<Message> host, Peers peers, Slots slots, Delays delays) {
        this.host = host;
        this.peers = peers;
        this.slots = slots;
        this.delays = delays;
        this.answered = new long[peers.size()];
        this.highest = new long[peers.size()];
        Arrays.fill(answered, NONE);
    }

    void request(long id) {
        wanted = Math.max(wanted, id);
    }

    void onPoll(long from, Message.Poll poll) {
        host.send(from, new Message.Polled(poll.incarnation(), poll.read(), slots.highest()));
    }

    void onPolled(long from, Message.Polled answer) {
        int voter = peers.indexOf(from);
        if (answer.incarnation() != host.incarnation() || answer.read() <= answered[voter]) return;
        answered[voter] = answer.read();
        highest[voter] = answer.highestSlot();
        for (long read : answered) {
            if (read > served) serveIfAnswered(read);
        }
    }

    void onReconnected(long member) {
        if (polled > served) host.send(member, new Message.Poll(host.incarnation(), polled));
    }

    /** Polls for the reads that have gathered or are overdue, and returns when to look again. */
    long poll(long now) {
        if (wanted == served) return Host.NEVER;
        if (wanted > polled || now >= polledAt + delays.beforeResend(resends)) {
            resends = wanted > polled ? 0 : resends + 1;
            polled = wanted;
            polledAt = now;
            peers.sendToOthers(new Message.Poll(host.incarnation(), polled));
            onPolled(host.self(), new Message.Polled(host.incarnation(), polled, slots.highest()));
        }
        return wanted == served ? Host.NEVER : polledAt + delays.beforeResend(resends);
    }

    private void serveIfAnswered(long read) {
        int count = 0;
        long slot = 0;
        for (int i = 0; i < answered.length; i++) {
            if (answered[i] >= read) {
                count++;
                slot = Math.max(slot, highest[i]);
            }
        }
        if (count < peers.majority()) return;
        served = read;
        // Its proposer may be dead. Once the slot is known here, hedging sees to it and to all before it.
        if (slot > slots.settled()) slots.obtain(slot);
        host.readable(read, slot);
    }
}
