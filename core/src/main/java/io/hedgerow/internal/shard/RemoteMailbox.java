package io.hedgerow.internal.shard;

import io.hedgerow.internal.env.Environment;
import io.hedgerow.internal.env.Loop;
import io.hedgerow.internal.shared.Turn;
import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The queue to a shard with a loop of its own. The node's loop only copies each message into a bundle, and the shard
 * decodes it. News, such as that of a lost link, follows the messages that came before it.
 */
final class RemoteMailbox implements Mailbox {
    private static final Logger LOG = LoggerFactory.getLogger(RemoteMailbox.class);

    private final NodeParts node;
    private final Loop nodeLoop;
    private final Loop loop;
    private final RemotePeers peers;
    private final RemoteTrust trust;
    private final Shard shard;
    private final QueueBudget queue = new QueueBudget();
    private @Nullable Encoder bundle;
    private int expectedBytes;

    RemoteMailbox(NodeParts node, int index) {
        this.node = node;
        nodeLoop = node.environment().loop();
        Environment own = node.environment().startShard(index);
        loop = own.loop();
        Turn turn = new Turn(loop);
        Outlook first = Outlook.of(node.peers(), node.trust());
        peers = new RemotePeers(node.mesh(), first, nodeLoop, turn, node.meters());
        trust = new RemoteTrust(node.peers().self(), first, later -> nodeLoop.execute(() -> superseded(later)));
        shard = node.newShard(own, turn, peers, trust);
        turn.onEnd(peers::flush);
    }

    @Override
    public Shard shard() {
        return shard;
    }

    @Override
    public void run(Runnable task) {
        flush();
        loop.execute(task);
    }

    @Override
    public <T> void ask(Function<Shard, T> question, Consumer<T> then) {
        run(() -> {
            T answer = question.apply(shard);
            nodeLoop.execute(() -> then.accept(answer));
        });
    }

    @Override
    public void deliver(long from, long group, Decoder message) {
        if (queue.isFull()) {
            node.meters().count("shard.queue_full");
            return;
        }
        if (bundle == null) bundle = new Encoder(expectedBytes);
        int before = bundle.size();
        message.drainTo(bundle.i64(from).varint(group).varint(message.remaining()));
        queue.add(bundle.size() - before);
        node.turn().request();
    }

    @Override
    public void update(Outlook next) {
        run(() -> {
            peers.update(next);
            trust.update(next);
        });
    }

    @Override
    public void flush() {
        Encoder messages = bundle;
        if (messages == null) return;
        bundle = null;
        int bytes = queue.handOver();
        expectedBytes = QueueBudget.expectedAfter(bytes);
        loop.execute(() -> {
            unpack(new Decoder(ByteBuffer.wrap(messages.array(), 0, bytes)));
            queue.done(bytes);
        });
    }

    /** Runs on the shard's loop. A message that cannot be read costs its sender the connection, as on the node's loop. */
    private void unpack(Decoder messages) {
        while (messages.remaining() > 0) {
            long from = messages.i64();
            try {
                shard.receive(from, messages.varint(), messages.slice(messages.length()));
            } catch (RuntimeException e) {
                LOG.warn(
                        "Dropped the connection with '{}' after a malformed message: {}",
                        peers.nameOf(from),
                        e.getMessage());
                nodeLoop.execute(() -> node.peers().hangUp(from));
            }
        }
    }

    private void superseded(long later) {
        node.trust().superseded(later);
        update(Outlook.of(node.peers(), node.trust()));
        run(() -> {
            trust.reported();
            shard.trustChanged();
        });
    }
}
