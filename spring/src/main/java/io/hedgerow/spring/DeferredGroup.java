package io.hedgerow.spring;

import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupStatus;
import io.hedgerow.api.LoggedCommand;
import io.hedgerow.api.Master;
import io.hedgerow.api.Node;
import io.hedgerow.api.Protocol;
import io.hedgerow.api.Published;
import io.hedgerow.api.Result;
import io.hedgerow.api.SubmitOptions;
import io.hedgerow.api.Subscription;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A handle on a declared group that can be injected before the founders have met. Thread-safe. */
final class DeferredGroup implements Group {
    private final String name;
    private final boolean hasMaster;
    private final Opening opening;

    DeferredGroup(Node node, String name, HedgerowProperties properties) {
        this.name = name;
        HedgerowProperties.GroupSettings settings = properties.groups().get(name);
        hasMaster = settings != null && settings.masterLease() != null;
        opening = new Opening(node, name, properties.limits().callTimeout());
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public CompletableFuture<Result> submit(byte[] command) {
        return send(command, Group::submit);
    }

    @Override
    public CompletableFuture<Result> submit(byte[] command, SubmitOptions options) {
        return send(command, (group, bytes) -> group.submit(bytes, options));
    }

    @Override
    public CompletableFuture<Result> query(byte[] query, Consistency consistency) {
        return send(query, (group, bytes) -> group.query(bytes, consistency));
    }

    @Override
    public CompletableFuture<Long> barrier(Consistency consistency) {
        return opening.call(0, group -> group.barrier(consistency));
    }

    @Override
    public Subscription subscribe(long fromPosition, Consumer<Published<byte[]>> listener) {
        if (fromPosition < 0) throw new IllegalArgumentException("a position cannot be " + fromPosition);
        return onceOpen(group -> group.subscribe(fromPosition, listener));
    }

    @Override
    public Subscription resume(String bookmark, Consumer<Published<byte[]>> listener) {
        return onceOpen(group -> group.resume(bookmark, listener));
    }

    @Override
    public String bookmarkAfter(Published<?> event) {
        return opening.requireOpen().bookmarkAfter(event);
    }

    @Override
    public String bookmarkAfter(long position) {
        return opening.requireOpen().bookmarkAfter(position);
    }

    private Subscription onceOpen(Function<Group, Subscription> subscribe) {
        Group open = opening.group();
        if (open != null) return subscribe.apply(open);
        CompletableFuture<Void> ended = opening.newFuture();
        opening.whenSettled((group, failure) -> {
            if (failure != null) ended.completeExceptionally(failure);
            if (ended.isDone()) return;
            try {
                Subscription real = subscribe.apply(group);
                Opening.relay(real.ended(), ended);
                ended.thenRun(real::close);
            } catch (RuntimeException e) {
                ended.completeExceptionally(e);
            }
        });
        return new Subscription() {
            @Override
            public CompletableFuture<Void> ended() {
                CompletableFuture<Void> copy = opening.newFuture();
                Opening.relay(ended, copy);
                return copy;
            }

            @Override
            public void close() {
                ended.complete(null);
            }
        };
    }

    @Override
    public CompletableFuture<Integer> version() {
        return opening.call(0, Group::version);
    }

    @Override
    public Group machine(String machine) {
        if (machine.equals(name)) return this;
        throw new IllegalArgumentException("group '" + name + "' has no state machine '" + machine + "'");
    }

    @Override
    public Master master() {
        Group open = opening.group();
        if (open != null) return open.master();
        if (hasMaster) return new DeferredMaster();
        throw new IllegalStateException(
                "group '" + name + "' has no master; set hedgerow.groups." + name + ".master-lease");
    }

    @Override
    public CompletableFuture<Long> snapshot() {
        return opening.call(0, Group::snapshot);
    }

    @Override
    public CompletableFuture<List<LoggedCommand>> readLog(long position, int limit) {
        return opening.call(0, group -> group.readLog(position, limit));
    }

    @Override
    public CompletableFuture<Void> switchProtocol(Protocol protocol) {
        return opening.call(0, group -> group.switchProtocol(protocol));
    }

    @Override
    public CompletableFuture<Void> transferLeadership(String member) {
        return opening.call(0, group -> group.transferLeadership(member));
    }

    @Override
    public CompletableFuture<Void> moveHome(String zone) {
        return opening.call(0, group -> group.moveHome(zone));
    }

    @Override
    public CompletableFuture<Void> clearHome() {
        return opening.call(0, Group::clearHome);
    }

    @Override
    public CompletableFuture<Void> adoptStateOf(String member) {
        return opening.call(0, group -> group.adoptStateOf(member));
    }

    @Override
    public CompletableFuture<GroupStatus> status() {
        return opening.call(0, Group::status);
    }

    private CompletableFuture<Result> send(byte[] bytes, BiFunction<Group, byte[], CompletableFuture<Result>> call) {
        Group open = opening.group();
        if (open != null) return call.apply(open, bytes);
        byte[] copy = bytes.clone();
        return opening.call(copy.length, group -> call.apply(group, copy));
    }

    /** Knows of no master until the group is open. A listener's first call comes then. */
    private final class DeferredMaster implements Master {
        private static final Logger LOG = LoggerFactory.getLogger(DeferredGroup.class);

        private final CompletableFuture<Master> real = new CompletableFuture<>();

        DeferredMaster() {
            opening.whenSettled((group, failure) -> {
                try {
                    if (failure == null) real.complete(group.master());
                } catch (IllegalStateException e) {
                    LOG.error("Group '{}' was created before its master-lease was set, and has no master", name, e);
                }
            });
        }

        @Override
        public Optional<Tenure> current() {
            return real.isDone() ? real.join().current() : Optional.empty();
        }

        @Override
        public boolean isMine() {
            return real.isDone() && real.join().isMine();
        }

        @Override
        public Runnable onChange(Consumer<Optional<Tenure>> listener) {
            CompletableFuture<Void> removed = new CompletableFuture<>();
            real.thenAccept(master -> {
                if (!removed.isDone()) removed.thenRun(master.onChange(listener));
            });
            return () -> removed.complete(null);
        }

        @Override
        public CompletableFuture<Void> handOver(String member) {
            return opening.call(0, group -> group.master().handOver(member));
        }
    }
}
