package io.hedgerow.internal.group.transfer;

import io.hedgerow.api.Member;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.group.base.Companions;
import io.hedgerow.internal.group.base.Message;
import io.hedgerow.internal.group.base.Outbox;
import io.hedgerow.internal.group.base.Progress;
import io.hedgerow.internal.group.base.ReplicaLoop;
import io.hedgerow.internal.group.base.Role;
import io.hedgerow.internal.history.Decision;
import io.hedgerow.internal.history.Definition;
import io.hedgerow.internal.history.History;
import io.hedgerow.internal.settings.Limits;
import io.hedgerow.internal.wire.Levels;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * A voter's side of keeping learners up to date. One voter sends each learner the decisions as they are made, so a write
 * on a distant learner costs one round trip and no fetch. That voter is the leader, except that the directory's hosts are
 * shared out among its voters. The voter through which a learner is making calls sends them too, in case the learner
 * cannot reach the first. Whatever is lost is made up for by reminders and {@link CatchUp}. It belongs to the loop.
 */
public final class Newsfeed {
    private static final long CALLER_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long FOLLOWER_REMINDER_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** What has been sent to one learner. */
    private static final class Feed {
        /** Bytes sent since {@link #checkpoint} was the prefix. */
        long bytes;

        long checkpoint;
        long callsUntil;
    }

    private final ReplicaLoop loop;
    private final History history;
    private final Companions peers;
    private final Outbox outbox;
    private final Role role;
    private final Progress progress;
    private final long windowBytes;
    private final Map<Long, Feed> feeds = new HashMap<>(2);
    private final List<Decision> news = new ArrayList<>(0);
    private long newsBytes;
    private long announced;
    private long remindAt = Host.NEVER;

    public Newsfeed(
            ReplicaLoop loop,
            History history,
            Companions peers,
            Outbox outbox,
            Role role,
            Progress progress,
            Limits limits) {
        this.loop = loop;
        this.history = history;
        this.peers = peers;
        this.outbox = outbox;
        this.role = role;
        this.progress = progress;
        windowBytes = (long) limits.maxChunks() * limits.chunkBytes();
    }

    /** Takes a decision that has just joined the history. */
    public void add(Decision decision) {
        if (history.configuration().learners().isEmpty() || !role.canVote()) return;
        news.add(decision);
        newsBytes += decision.value().sizeBytes();
    }

    /** Notes that a member without a vote is making calls through this one. */
    public void calledBy(long member) {
        feedOf(member).callsUntil = loop.now() + CALLER_NANOS;
    }

    public void reachabilityChanged(long member) {
        feeds.remove(member);
        if (isFollower(member)) remindAt = Math.min(remindAt, loop.now() + FOLLOWER_REMINDER_NANOS);
    }

    public void step(long now) {
        if (announced != history.prefix()) {
            announced = history.prefix();
            for (long learner : history.configuration().learners()) inform(learner, now);
            news.clear();
            newsBytes = 0;
        }
        if (loop.isDue(remindAt, now)) remindFollowers(now);
    }

    private void inform(long learner, long now) {
        if (!history.configuration().voters().contains(role.self()) || !peers.reachable(learner)) return;
        if (isFollower(learner)) remindAt = Math.min(remindAt, now + FOLLOWER_REMINDER_NANOS);
        if (!role.canVote()) return;
        if (peers.levelOf(learner) < Levels.SECOND) {
            progress.tell(learner);
            return;
        }
        Feed feed = feedOf(learner);
        if (informantOf(learner) != role.self() && feed.callsUntil <= now) return;
        if (progress.prefixOf(learner) >= feed.checkpoint) {
            feed.checkpoint = history.prefix();
            feed.bytes = 0;
        }
        // One that is far behind has no use for news, and needs its bandwidth to catch up.
        if (news.isEmpty() || feed.bytes + newsBytes > windowBytes) {
            progress.tell(learner);
            return;
        }
        feed.bytes += newsBytes;
        outbox.send(learner, Message.PUSH, out -> out.list(news, Decision::write));
    }

    private long informantOf(long learner) {
        if (!isFollower(learner)) return role.leader();
        List<Long> voters = history.configuration().voters().members();
        for (int step = 0; step < voters.size(); step++) {
            long voter = voters.get((Math.floorMod(learner, voters.size()) + step) % voters.size());
            if (peers.reachable(voter)) return voter;
        }
        return role.self();
    }

    /** Every voter does this, seldom, since a host's own voter may be cut off from it or from the others. */
    private void remindFollowers(long now) {
        remindAt = Host.NEVER;
        if (!history.configuration().voters().contains(role.self())) return;
        for (long host : peers.followers()) {
            if (progress.prefixOf(host) >= history.prefix()) continue;
            progress.ask(host);
            remindAt = now + FOLLOWER_REMINDER_NANOS;
        }
        loop.wakeBy(remindAt);
    }

    private boolean isFollower(long member) {
        return role.group() == Definition.DIRECTORY && peers.roleOf(member) == Member.Role.HOST;
    }

    private Feed feedOf(long learner) {
        return feeds.computeIfAbsent(learner, absent -> new Feed());
    }
}
