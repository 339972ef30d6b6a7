package io.hedgerow.internal.shard;

import io.hedgerow.api.StateMachine;
import io.hedgerow.internal.group.LocalGroup;
import io.hedgerow.internal.group.Replica;
import io.hedgerow.internal.history.Definition;
import io.hedgerow.internal.settings.Sharding;
import io.hedgerow.internal.storage.GroupLog;
import io.hedgerow.internal.storage.Journal;
import io.hedgerow.internal.storage.Retention;
import io.hedgerow.internal.wire.Decoder;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * All of a node's shards, as its own loop sees them. A remote shard starts when the first group falls to it. It belongs to
 * the node's loop.
 */
public final class Shards {
    private final NodeParts node;
    private final Sharding sharding;
    private final @Nullable Mailbox[] byIndex;
    private final List<Mailbox> started = new ArrayList<>();

    public Shards(NodeParts node) {
        this.node = node;
        sharding = node.settings().sharding();
        byIndex = new Mailbox[sharding.count()];
        Mailbox own = new Mailbox.Direct(node.newShard(node.environment(), node.turn(), node.peers(), node.trust()));
        byIndex[0] = own;
        started.add(own);
        node.turn().onEnd(this::flush);
    }

    public Journal journalOf(long group) {
        return mailboxOf(group).shard().services.journal();
    }

    /** Makes a group, which takes calls at once, and has its shard start it. */
    public LocalGroup open(
            Definition definition, GroupLog log, List<Long> snapshots, List<Supplier<StateMachine>> machines) {
        LocalGroup group = mailboxOf(definition.id()).shard().make(definition, log, snapshots, machines);
        tell(definition.id(), shard -> shard.start(group));
        return group;
    }

    /** Runs an action on the shard of a group. */
    public void tell(long group, Consumer<Shard> action) {
        Mailbox mailbox = mailboxOf(group);
        mailbox.run(() -> action.accept(mailbox.shard()));
    }

    /** Runs an action for every replica, on its own loop. */
    public void tellAll(Consumer<Replica> action) {
        for (Mailbox mailbox : started)
            mailbox.run(() -> mailbox.shard().replicas().forEach(action));
    }

    /** Puts a question to every shard, after all that it has been told, and gives the answers in no particular order. */
    public <T> void ask(Function<Shard, T> question, Consumer<List<T>> then) {
        List<Mailbox> asked = List.copyOf(started);
        List<T> answers = new ArrayList<>();
        for (Mailbox mailbox : asked) {
            mailbox.ask(question, answer -> {
                answers.add(answer);
                if (answers.size() == asked.size()) then.accept(answers);
            });
        }
    }

    public Retention.Tenants tenants() {
        return new Retention.Tenants() {
            @Override
            public <T> void ask(Function<List<Retention.Tenant>, T> question, Consumer<List<T>> then) {
                Shards.this.ask(
                        shard -> question.apply(
                                shard.replicas().stream().map(Replica::trimming).toList()),
                        then);
            }
        };
    }

    /** Passes on a message from another member. One for a shard that has not started is for no group here. */
    public void deliver(long from, long group, Decoder message) {
        Mailbox mailbox = byIndex[sharding.shardOf(group)];
        if (mailbox != null) mailbox.deliver(from, group, message);
    }

    /** Tells the remote shards how things stand now with the other members, and with this one. */
    public void updateOutlook() {
        if (started.size() == 1) return;
        Outlook outlook = Outlook.of(node.peers(), node.trust());
        for (Mailbox mailbox : started) mailbox.update(outlook);
    }

    /** Tells the groups that deal with the member that it was reached or lost, or that messages to it may be. */
    public void reachabilityChanged(long member) {
        updateOutlook();
        for (Mailbox mailbox : started) mailbox.run(() -> mailbox.shard().reachabilityChanged(member));
    }

    /**
     * Has each shard end its calls, and then closes the log, to which none adds any more. The future completes once the
     * log and all state machines are closed.
     */
    public CompletableFuture<Void> stop(String why) {
        CompletableFuture<Void> closed = new CompletableFuture<>();
        ask(shard -> shard.stop(why), machines -> {
            machines.add(node.log().close());
            allOf(machines).thenRun(() -> closed.complete(null));
        });
        return closed;
    }

    /** The same once the fuse has blown, when no loop runs any more. It may be repeated. */
    public CompletableFuture<Void> abandon(String why) {
        return allOf(started.stream().map(mailbox -> mailbox.shard().stop(why)).toList());
    }

    private static CompletableFuture<Void> allOf(List<CompletableFuture<Void>> futures) {
        return CompletableFuture.allOf(futures.toArray(CompletableFuture[]::new));
    }

    private void flush() {
        for (Mailbox mailbox : started) mailbox.flush();
    }

    private Mailbox mailboxOf(long group) {
        int index = sharding.shardOf(group);
        Mailbox mailbox = byIndex[index];
        if (mailbox == null) {
            mailbox = new RemoteMailbox(node, index);
            byIndex[index] = mailbox;
            started.add(mailbox);
        }
        return mailbox;
    }
}
