package io.hedgerow.server;

import io.hedgerow.NodeBuilder;
import io.hedgerow.api.Cluster;
import io.hedgerow.api.Consistency;
import io.hedgerow.api.Group;
import io.hedgerow.api.GroupOptions;
import io.hedgerow.api.Member;
import io.hedgerow.api.Node;
import io.hedgerow.api.OutcomeUnknownException;
import io.hedgerow.api.RejectedException;
import io.hedgerow.api.StateMachine;
import io.hedgerow.kv.KeyValueStore;
import io.hedgerow.kv.Replica;
import io.hedgerow.server.config.ConfigException;
import io.hedgerow.server.config.ServerConfig;
import io.hedgerow.server.etcd.Admission;
import io.hedgerow.server.etcd.Backend;
import io.hedgerow.server.etcd.Background;
import io.hedgerow.server.etcd.ClientUrls;
import io.hedgerow.server.etcd.EtcdApi;
import io.hedgerow.server.memory.Memory;
import io.hedgerow.server.metrics.MemberView;
import io.hedgerow.spi.MetricsSink;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One run of a server's node, from its start to its close, and the store and services that open once it is ready. */
final class RunningNode implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RunningNode.class);
    private static final String GROUP = "etcd";
    private static final String STORE_MACHINE = "kv";
    private static final Duration CALL_TIMEOUT = Duration.ofSeconds(7);
    private static final int COMMAND_HEADROOM_BYTES = 2 << 20;
    private static final Executor AFTER_A_PAUSE =
            CompletableFuture.delayedExecutor(200, TimeUnit.MILLISECONDS, Runnable::run);

    private final Node node;
    private final Replica replica;
    private final Memory memory;
    private final CompletableFuture<Backend> backend;
    private final CompletableFuture<EtcdApi> api;
    private final CompletableFuture<?> announced;

    /** Whether the store has applied its log, or has halted on the way. */
    private volatile boolean replayed;

    /** It takes over the replica, and closes it even if this fails. */
    RunningNode(ServerConfig config, MetricsSink metrics, Replica replica, Memory memory) throws IOException {
        this.replica = replica;
        this.memory = memory;
        try {
            node = describe(config, replica).metrics(metrics).start();
        } catch (Throwable failure) {
            replica.close();
            throw failure;
        }
        try {
            backend = node.ready().thenCompose(ready -> openStore(config));
            api = backend.thenApply(opened -> new EtcdApi(opened, metrics));
            announced = api.thenCompose(served -> persist(() -> ClientUrls.publish(backend.join())));
        } catch (Throwable failure) {
            close();
            throw failure;
        }
    }

    private CompletableFuture<Backend> openStore(ServerConfig config) {
        refuseToBeHost();
        GroupOptions options =
                GroupOptions.of(STORE_MACHINE, ClientUrls.MACHINE).withProtocol(config.protocol());
        return persist(() -> node.createGroup(GROUP, options))
                .thenCompose(group -> persist(() -> group.barrier(Consistency.STALE))
                        .whenComplete((position, halted) -> replayed = true)
                        .thenCompose(position -> listing())
                        .thenCompose(member -> {
                            Admission admission = new Admission(node.cluster(), group, memory::hasRoomForLeases);
                            return admission.refresh().thenApply(asked -> open(config, group, member.id(), admission));
                        }));
    }

    private NodeBuilder describe(ServerConfig config, Replica replica) {
        try {
            NodeBuilder builder = PeerSetup.builderFor(config)
                    .stateMachinePerGroup(STORE_MACHINE, group -> storeMachine(group, replica))
                    .stateMachine(ClientUrls.MACHINE, ClientUrls::new)
                    .protectGroup(GROUP, "the server's keys, users and roles")
                    .callTimeout(CALL_TIMEOUT);
            config.heap().limit(builder, config.api().maxRequestBytes() + COMMAND_HEADROOM_BYTES);
            config.hedgingDelay().ifPresent(builder::hedgingDelay);
            config.electionTimeout().ifPresent(builder::electionTimeout);
            config.peers().admin().ifPresent(admin -> {
                builder.adminPort(admin.address())
                        .refuseAdminCalls(() -> admin.refusal(replayed, replica.isAuthEnabled()));
                if (admin.tls() != null) builder.adminTls(admin.tls());
            });
            return builder;
        } catch (IllegalArgumentException wrong) {
            throw new ConfigException(String.valueOf(wrong.getMessage()));
        }
    }

    /** An operator can create more groups of this kind. Their keys must never reach etcd's clients. */
    private static StateMachine storeMachine(String group, Replica served) {
        return (group.equals(GROUP) ? served : new Replica()).newMachine();
    }

    /** The store is read from this member's own replica, and a host would have none. */
    private void refuseToBeHost() {
        for (Member member : node.cluster().members()) {
            if (!member.name().equals(node.name()) || member.role() != Member.Role.HOST) continue;
            throw new IllegalStateException("'" + node.name() + "' was added as a host, which holds no copy of the"
                    + " store. Remove it, and add it as a voter or a learner");
        }
    }

    /**
     * This member's entry in the list of members. One that is being removed has none, and yet must not exit: the others
     * may need its vote to finish the removal. Its node stops, and says why, once they have.
     */
    private CompletableFuture<Member> listing() {
        CompletableFuture<Member> listed = new CompletableFuture<>();
        Runnable stopListening = node.cluster().onChange(members -> {
            members.stream().filter(member -> member.name().equals(node.name())).forEach(listed::complete);
            if (listed.isDone()) return;
            LOG.warn(
                    "Member '{}' is being removed from the cluster, so it serves no clients. It runs until the others"
                            + " no longer need its vote",
                    node.name());
        });
        listed.whenComplete((member, failure) -> stopListening.run());
        node.stopped()
                .whenComplete((closed, failure) -> listed.completeExceptionally(
                        new RejectedException(RejectedException.Reason.STOPPED, "this member is stopped")));
        return listed;
    }

    private Backend open(ServerConfig config, Group group, long id, Admission admission) {
        KeyValueStore store =
                replica.open(group, () -> admission.areAllOnDisk() ? config.quota() : config.quotaAtLevelOne());
        if (store.quota() < config.quota()) {
            LOG.warn(
                    "The quota is {} bytes, not {}, since members of release 1.0.0 keep the store on their heaps. Run 'hedgerow raise-level' once every member is upgraded",
                    store.quota(),
                    config.quota());
        }
        if (!config.keepHistoryFor().isZero()) store.keepHistoryFor(config.keepHistoryFor());
        if (config.keepRevisions() > 0) store.keepRevisions(config.keepRevisions());
        Cluster cluster = node.cluster();
        LOG.info(
                "Member '{}' serves clients at {}, from revision {}",
                node.name(),
                config.clients().listen(),
                store.localSummary().revision());
        return new Backend(
                cluster,
                cluster.id(),
                id,
                group,
                store,
                admission,
                Background.thread("hedgerow-backup"),
                config.api(),
                config.dataDir());
    }

    /** Repeats a step that is safe to repeat, for as long as it fails for a reason that passes. */
    private <T> CompletableFuture<T> persist(Supplier<? extends CompletableFuture<T>> step) {
        CompletableFuture<T> done = new CompletableFuture<>();
        attempt(step, done);
        return done;
    }

    private <T> void attempt(Supplier<? extends CompletableFuture<T>> step, CompletableFuture<T> done) {
        step.get().whenComplete((value, failure) -> {
            if (failure == null) done.complete(value);
            else if (isPassing(failure) && !node.stopped().isDone()) AFTER_A_PAUSE.execute(() -> attempt(step, done));
            else done.completeExceptionally(failure);
        });
    }

    private static boolean isPassing(Throwable failure) {
        Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
        return cause instanceof OutcomeUnknownException
                || (cause instanceof RejectedException rejected
                        && (rejected.reason() == RejectedException.Reason.TIMED_OUT
                                || rejected.reason() == RejectedException.Reason.OVERLOADED
                                // A replica that finds its checkpoint damaged stops, and starts again to fetch one.
                                || rejected.reason() == RejectedException.Reason.STOPPED));
    }

    Node node() {
        return node;
    }

    CompletableFuture<Backend> backend() {
        return backend;
    }

    CompletableFuture<EtcdApi> api() {
        return api;
    }

    CompletableFuture<MemberView> view() {
        return api.thenCompose(served -> {
            Backend opened = backend.join();
            return opened.group().status().thenApply(status -> new MemberView(opened, served, status));
        });
    }

    CompletableFuture<?> announced() {
        return announced;
    }

    @Override
    public void close() {
        node.close();
        replica.close();
    }
}
