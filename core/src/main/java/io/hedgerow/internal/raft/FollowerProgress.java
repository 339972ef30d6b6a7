package io.hedgerow.internal.raft;

import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.raft.Message.Append;
import io.hedgerow.internal.raft.Message.Heartbeat;
import io.hedgerow.internal.raft.Message.HeartbeatReply;
import io.hedgerow.internal.raft.Message.Rejected;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/**
 * The leader's link to one follower. While <em>probing</em> it sends one empty append at a time, to find where the logs
 * match. After that it <em>replicates</em>: it sends each entry once, without waiting, within a window. In place of the
 * paper's snapshots, a follower that needs compacted entries is probed until the runtime has caught it up.
 */
final class FollowerProgress {
    static final int WINDOW_MESSAGES = 1024;
    static final long WINDOW_BYTES = 12L << 20;

    private record InFlight(long lastIndex, long bytes) {}

    final long member;
    private final Host<Message> host;
    private final RaftLog log;
    private final long term;
    private final Deque<InFlight> window = new ArrayDeque<>(2);
    private long windowBytes;
    private long match;

    /** The entry that the next append follows: the paper's nextIndex, less one. */
    private long sent;

    private long commitSent;
    private boolean probing;
    private boolean probeDue;
    private boolean advancedSinceTick;
    private long heardAt;
    private long confirmedRound;
    private long quietRound;

    /** Assumes that the follower has the whole log so far, as most do; one that does not will say so. */
    FollowerProgress(long member, long term, RaftLog log, Host<Message> host) {
        this.member = member;
        this.term = term;
        this.log = log;
        this.host = host;
        sent = log.lastIndex();
        heardAt = host.now();
    }

    long match() {
        return match;
    }

    long neededAfter() {
        return probing ? sent : match;
    }

    boolean isHeardSince(long time) {
        return heardAt > time;
    }

    boolean hasConfirmed(long round) {
        return confirmedRound >= round;
    }

    boolean isQuietSince(long round) {
        return quietRound >= round && match == log.lastIndex();
    }

    void markHeard() {
        heardAt = host.now();
    }

    void onHeartbeatReply(HeartbeatReply reply) {
        markHeard();
        confirmedRound = Math.max(confirmedRound, reply.round());
        if (reply.quiet()) quietRound = Math.max(quietRound, reply.round());
    }

    void onAccepted(long index) {
        markHeard();
        if (index > match) advancedSinceTick = true;
        match = Math.max(match, index);
        if (match >= sent) {
            sent = match;
            probing = false;
        }
        while (!window.isEmpty() && window.element().lastIndex() <= match) {
            windowBytes -= window.remove().bytes();
        }
    }

    void onRejected(Rejected rejected) {
        markHeard();
        long missing = rejected.previousIndex();
        if (probing ? missing != sent : missing < match) return;
        EntryId hint = rejected.hint();
        long guess = log.lastPossibleMatch(Math.min(hint.index(), missing - 1), hint.term());
        // Unlike in the paper, a follower can lose what it acknowledged, though never what a commit relied on:
        // decisions that it had caught up with and not yet saved, or entries of old terms when it copies a log.
        if (missing <= match) match = Math.min(match, guess);
        probeAt(Math.max(match, guess));
        if (sent < log.base()) {
            host.count("raft.catch_up");
            host.offerCatchUp(member);
            sent = log.base();
            probeDue = missing != sent;
        }
    }

    /** Whatever was sent while the follower was unreachable is lost. */
    void reconnected() {
        markHeard();
        probeAt(sent);
    }

    private void probeAt(long index) {
        sent = index;
        probing = true;
        probeDue = true;
        window.clear();
        windowBytes = 0;
    }

    /**
     * If the last appends or their answers were lost, nothing else would show it, and a full window would stay full.
     */
    void tick() {
        if (probing || (match < sent && !advancedSinceTick)) probeDue = true;
        advancedSinceTick = false;
    }

    /** Sends whatever is due. */
    void flush() {
        if (!host.reachable(member)) return;
        if (sent < log.base()) {
            if (!probing) probeAt(log.base());
            sent = log.base();
        }
        if (probeDue) append(List.of());
        while (!probing && sent < log.lastIndex()) {
            if (window.size() >= WINDOW_MESSAGES || windowBytes >= WINDOW_BYTES) {
                host.count("raft.window_full");
                break;
            }
            replicate(log.after(sent));
        }
        if (!probing && commitSent < Math.min(log.commit(), sent)) heartbeat(Heartbeat.NO_REPLY, false);
    }

    private void replicate(List<Entry> entries) {
        long bytes = 0;
        for (Entry entry : entries) bytes += entry.value().sizeBytes();
        append(entries);
        window.add(new InFlight(sent, bytes));
        windowBytes += bytes;
    }

    private void append(List<Entry> entries) {
        host.send(member, new Append(term, log.idAt(sent), entries, log.commit()));
        sent += entries.size();
        commitSent = Math.min(log.commit(), sent);
        probeDue = false;
    }

    void heartbeat(long round, boolean idle) {
        if (!host.reachable(member)) return;
        commitSent = Math.max(log.base(), Math.min(log.commit(), sent));
        host.send(member, new Heartbeat(term, round, log.idAt(commitSent), idle));
    }
}
