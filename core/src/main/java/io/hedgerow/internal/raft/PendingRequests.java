package io.hedgerow.internal.raft;

import io.hedgerow.internal.consensus.Backlog;
import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.raft.Message.Forward;
import io.hedgerow.internal.raft.Message.ReadReply;
import io.hedgerow.internal.raft.Message.ReadRequest;
import io.hedgerow.internal.raft.Message.Request;
import java.util.function.Consumer;

/**
 * The batches and reads that the runtime has asked for, and that have not been served yet. Each new leader gets them
 * all, in order, and the same leader gets them again if nothing has come of them for an election timeout.
 *
 * <p>Unlike a {@link io.hedgerow.internal.consensus.Forwarder}, this never gives up on a leader, because in Raft only
 * missed heartbeats do that.
 */
final class PendingRequests {
    private final Host<Message> host;
    private final Backlog batches = new Backlog();
    private long route = Host.NOBODY;
    private long routeTerm;
    private long resendBatchesAt = Host.NEVER;
    private long resendReadAt = Host.NEVER;
    private long lastRead;
    private boolean readOpen;
    private boolean readUnsent;

    PendingRequests(Host<Message> host) {
        this.host = host;
    }

    boolean isEmpty() {
        return batches.isEmpty() && !readOpen;
    }

    void add(Batch batch) {
        batches.add(batch);
    }

    void addRead(long id) {
        lastRead = id;
        readOpen = true;
        readUnsent = true;
    }

    void learned(Value value) {
        long progress = batches.progress();
        batches.removeAll(value);
        if (batches.progress() != progress) resendBatchesAt = batches.isEmpty() ? Host.NEVER : nextResend();
    }

    /** Takes the leader's answer to a read, or passes it on if this member only relayed the request. */
    void onReadReply(ReadReply reply) {
        long origin = reply.request().origin();
        if (origin == host.self()) answered(reply);
        else host.send(origin, reply);
    }

    private void answered(ReadReply reply) {
        if (reply.request().incarnation() != host.incarnation()) return;
        host.readable(reply.request().id(), reply.index());
        if (reply.request().id() >= lastRead) readOpen = false;
        resendReadAt = readOpen ? nextResend() : Host.NEVER;
    }

    void reconnected(long member) {
        if (member == route) route = Host.NOBODY;
    }

    long deadline() {
        return route == Host.NOBODY ? Host.NEVER : Math.min(resendBatchesAt, resendReadAt);
    }

    /** Gives {@code submit} whatever is new or overdue, or everything if the route or the term has changed. */
    void flush(long currentRoute, long term, Consumer<Request> submit) {
        boolean rerouted = currentRoute != route || term != routeTerm;
        route = currentRoute;
        routeTerm = term;
        if (route == Host.NOBODY) return;
        boolean batchesOverdue = resendBatchesAt <= host.now();
        boolean readOverdue = resendReadAt <= host.now();
        if (!rerouted && (batchesOverdue || readOverdue)) host.count("raft.request_resent");
        if (rerouted || batchesOverdue) {
            batches.rewind();
            resendBatchesAt = Host.NEVER;
        }
        if (rerouted || readOverdue) {
            readUnsent = readOpen;
            resendReadAt = Host.NEVER;
        }
        send(submit);
    }

    private void send(Consumer<Request> submit) {
        if (batches.hasUnsent()) resendBatchesAt = Math.min(resendBatchesAt, nextResend());
        while (batches.hasUnsent()) submit.accept(new Forward(batches.takeUnsent()));
        if (readUnsent) {
            readUnsent = false;
            resendReadAt = Math.min(resendReadAt, nextResend());
            submit.accept(new ReadRequest(host.self(), host.incarnation(), lastRead));
        }
    }

    private long nextResend() {
        return host.now() + host.tuning().electionTimeoutNanos();
    }
}
