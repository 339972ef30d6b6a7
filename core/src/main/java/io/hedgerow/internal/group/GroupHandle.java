package io.hedgerow.internal.group;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupStatus;
import io.hedgerow.api.LoggedCommand;
import io.hedgerow.api.Master;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.Result;
import io.hedgerow.internal.history.Definition;
import io.hedgerow.internal.history.SessionEntry;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;

/** A user's handle on one state machine of a group. */
public final class GroupHandle implements Group {
    private final LocalGroup group;
    private final int machine;

    /** A handle on the first. */
    public GroupHandle(LocalGroup group) {
        this(group, 0);
    }

    private GroupHandle(LocalGroup group, int machine) {
        this.group = group;
        this.machine = machine;
    }

    @Override
    public String name() {
        return group.definition().name();
    }

    @Override
    public CompletableFuture<Result> submit(byte[] command) {
        return group.replica().intake.submit(machine, command);
    }

    /** Logs a remote client's entry. The reply begins with a {@link SessionEntry.Verdict}. */
    public CompletableFuture<Result> submit(SessionEntry entry) {
        // Every replica would halt on an index that it does not have.
        if (entry.machine() >= definition().options().machines().size()) {
            throw new IllegalArgumentException(group.replica() + " has no machine number " + entry.machine());
        }
        return group.replica().intake.submit(SessionEntry.ROUTE, entry.toBytes());
    }

    public Definition definition() {
        return group.definition();
    }

    @Override
    public CompletableFuture<Result> query(byte[] query, Consistency consistency) {
        return group.replica().intake.query(machine, query, Objects.requireNonNull(consistency));
    }

    @Override
    public CompletableFuture<Long> barrier(Consistency consistency) {
        return group.replica().intake.barrier(Objects.requireNonNull(consistency));
    }

    @Override
    public Group machine(String name) {
        List<String> machines = group.definition().options().machines();
        if (!machines.contains(name)) {
            throw new IllegalArgumentException(group.replica() + " has no machine '" + name + "', only " + machines);
        }
        return new GroupHandle(group, machines.indexOf(name));
    }

    @Override
    public Master master() {
        if (group.definition().options().masterLease().isZero()) {
            throw new IllegalStateException(group.replica() + " was created without a master");
        }
        return group.master;
    }

    @Override
    public CompletableFuture<Long> snapshot() {
        return group.calls.snapshot();
    }

    @Override
    public CompletableFuture<List<LoggedCommand>> readLog(long position, int limit) {
        return group.calls.readLog(position, limit);
    }

    @Override
    public CompletableFuture<Void> switchProtocol(Protocol protocol) {
        return group.calls.switchProtocol(Objects.requireNonNull(protocol));
    }

    @Override
    public CompletableFuture<Void> transferLeadership(String member) {
        return group.calls.transferLeadership(Objects.requireNonNull(member));
    }

    @Override
    public CompletableFuture<Void> adoptStateOf(String member) {
        return group.calls.adoptStateOf(Objects.requireNonNull(member));
    }

    @Override
    public CompletableFuture<GroupStatus> status() {
        return group.calls.status();
    }
}
