package io.hedgerow.internal.raft;

import io.hedgerow.internal.consensus.Backlog;
import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.Electorate;
import io.hedgerow.internal.consensus.Forwarder;
import io.hedgerow.internal.consensus.Forwarder.Status;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.Value;
import io.hedgerow.internal.consensus.Voters;
import io.hedgerow.internal.raft.Message.Forward;
import io.hedgerow.internal.raft.Message.ReadReply;
import io.hedgerow.internal.raft.Message.ReadRequest;
import io.hedgerow.internal.raft.Message.Request;
import java.util.function.Consumer;

/**
 * The batches and reads that the runtime has asked for, and that have not been served yet. Each new leader gets them
 * all, in order, and the same leader gets them again while nothing comes of them. This never gives up on a leader,
 * because in Raft only missed heartbeats do that.
 */
final class PendingRequests {
    private final Host<Message> host;
    private final Backlog batches = new Backlog();
    private final Forwarder<Message> forwarder;
    private long route = Host.NOBODY;
    private long routeTerm;
    private long checkBatchesAt = Host.NEVER;
    private long resendReadAt = Host.NEVER;
    private long lastRead;
    private boolean readOpen;
    private boolean readUnsent;

    /** The voters only say how long a round trip may take, so it does no harm that they change later. */
    PendingRequests(Host<Message> host, Voters voters) {
        this.host = host;
        forwarder = new Forwarder<>(host, new Electorate<>(host, voters), batches, Forward::new);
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
        batches.removeAll(value);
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
        return route == Host.NOBODY ? Host.NEVER : Math.min(checkBatchesAt, resendReadAt);
    }

    /**
     * Sends whatever is new or overdue, or everything if the route or the term has changed.
     *
     * @param submit takes a request along the route, even if that ends at this member
     */
    void flush(long currentRoute, long term, Consumer<Request> submit) {
        boolean rerouted = currentRoute != route || term != routeTerm;
        route = currentRoute;
        routeTerm = term;
        if (route == Host.NOBODY) return;
        if (rerouted) forwarder.redirect(route);
        flushBatches(submit);
        flushRead(rerouted, submit);
    }

    private void flushBatches(Consumer<Request> submit) {
        if (batches.isEmpty()) forwarder.idle();
        else if (forwarder.persist(batches.progress()) == Status.RESENDING) host.count("raft.request_resent");
        while (route == host.self() && batches.hasUnsent()) submit.accept(new Forward(batches.takeUnsent()));
        checkBatchesAt = forwarder.flush();
    }

    private void flushRead(boolean rerouted, Consumer<Request> submit) {
        boolean overdue = resendReadAt <= host.now();
        if (overdue && !rerouted) host.count("raft.request_resent");
        if (rerouted || overdue) {
            readUnsent = readOpen;
            resendReadAt = Host.NEVER;
        }
        if (!readUnsent) return;
        readUnsent = false;
        resendReadAt = Math.min(resendReadAt, nextResend());
        submit.accept(new ReadRequest(host.self(), host.incarnation(), lastRead));
    }

    private long nextResend() {
        return host.now() + host.tuning().electionTimeoutNanos();
    }
}
