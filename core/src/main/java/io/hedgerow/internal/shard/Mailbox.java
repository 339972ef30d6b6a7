package io.hedgerow.internal.shard;

import io.hedgerow.internal.wire.Decoder;
import java.util.function.Consumer;
import java.util.function.Function;

/** The way from the node's loop to one shard. What is put in is acted on in the same order. Used on the node's loop. */
interface Mailbox {
    Shard shard();

    /** Runs a task on the shard's loop. */
    void run(Runnable task);

    /** Puts a question on the shard's loop, and gives the answer on the node's. */
    <T> void ask(Function<Shard, T> question, Consumer<T> then);

    void deliver(long from, long group, Decoder message);

    /** Brings up to date what the shard knows of the other members and of this one's standing. */
    void update(Outlook outlook);

    /** Passes on the messages that have gathered. */
    void flush();

    /** Shard 0 is on the node's loop, so all happens at once and nothing is copied. */
    record Direct(Shard shard) implements Mailbox {
        @Override
        public void run(Runnable task) {
            task.run();
        }

        @Override
        public <T> void ask(Function<Shard, T> question, Consumer<T> then) {
            then.accept(question.apply(shard));
        }

        @Override
        public void deliver(long from, long group, Decoder message) {
            shard.receive(from, group, message);
        }

        @Override
        public void update(Outlook outlook) {}

        @Override
        public void flush() {}
    }
}
