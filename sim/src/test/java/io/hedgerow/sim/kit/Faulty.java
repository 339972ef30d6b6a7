package io.hedgerow.sim.kit;

import io.hedgerow.api.ApplyContext;
import io.hedgerow.api.Snapshot;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;

/** Machines with one fault each. */
final class Faulty {
    private Faulty() {}

    /** Keeps one more word, which no reply shows. */
    abstract static class KeepsANote extends Words {
        abstract Object note(String word);

        @Override
        String add(String word, ApplyContext context) {
            words.removeIf(old -> old.startsWith("note "));
            words.add("note " + note(word));
            return super.add(word, context);
        }
    }

    static final class Clock extends KeepsANote {
        @Override
        Object note(String word) {
            return System.currentTimeMillis();
        }
    }

    static final class ClockInSeconds extends KeepsANote {
        @Override
        Object note(String word) {
            return Instant.now().getEpochSecond();
        }
    }

    static final class Dice extends KeepsANote {
        @Override
        Object note(String word) {
            return ThreadLocalRandom.current().nextBoolean();
        }
    }

    static final class SetOrder extends KeepsANote {
        @Override
        Object note(String word) {
            return Set.copyOf(words);
        }
    }

    /** The hardest map: the direction alone does not decide the order of two entries. */
    static final class MapOrder extends KeepsANote {
        @Override
        Object note(String word) {
            return Map.copyOf(new TreeMap<>(Map.of("a", 1, "b", 2)));
        }
    }

    /** The hardest set of enums: two random hashes give the same order every second time. */
    static final class EnumOrder extends KeepsANote {
        enum Side {
            BUY,
            SELL
        }

        @Override
        Object note(String word) {
            return new HashSet<>(List.of(Side.BUY, Side.SELL));
        }
    }

    static final class Today extends KeepsANote {
        @Override
        Object note(String word) {
            return LocalDate.now(ZoneId.systemDefault());
        }
    }

    static final class DefaultLocale extends KeepsANote {
        @Override
        Object note(String word) {
            return word.toUpperCase(Locale.getDefault());
        }
    }

    /** Its digest hides the snapshot's bytes, so only a restore in another JVM can show the fault. */
    static final class DefaultCharset extends Words {
        @Override
        String add(String word, ApplyContext context) {
            words.add("café");
            return super.add(word, context);
        }

        @Override
        public Snapshot snapshot() {
            byte[] frozen = String.join("\n", words).getBytes(Charset.defaultCharset());
            return out -> out.write(frozen);
        }

        @Override
        void addAllFrom(InputStream in) throws IOException {
            new String(in.readAllBytes(), Charset.defaultCharset()).lines().forEach(words::add);
        }

        @Override
        public OptionalLong digest() {
            return OptionalLong.of(words.hashCode());
        }
    }

    static final class OmitsAField extends Words {
        private int added;

        @Override
        String add(String word, ApplyContext context) {
            super.add(word, context);
            return "number " + ++added;
        }
    }

    static final class RestoresOnTop extends Words {
        @Override
        public void restore(InputStream in) throws IOException {
            addAllFrom(in);
        }
    }

    static final class LiveSnapshot extends Words {
        @Override
        public Snapshot snapshot() {
            return snapshotOf(words);
        }
    }

    static final class WritingQuery extends Words {
        @Override
        public byte[] query(ByteBuffer query) {
            return bytes(String.valueOf(words.remove(text(query))));
        }
    }

    static final class RandomTimer extends Words {
        @Override
        String add(String word, ApplyContext context) {
            Instant at = context.time().plusMillis(ThreadLocalRandom.current().nextInt(1000));
            context.schedule(word, at, bytes("-" + word));
            return super.add(word, context);
        }
    }

    static final class RandomEvent extends Words {
        @Override
        String add(String word, ApplyContext context) {
            context.publish(bytes(word + " at " + System.nanoTime()));
            return super.add(word, context);
        }
    }

    static final class StaleDigest extends Words {
        private long digest;

        @Override
        public byte[] apply(ByteBuffer command, ApplyContext context) {
            byte[] reply = super.apply(command, context);
            digest = words.hashCode();
            return reply;
        }

        @Override
        public OptionalLong digest() {
            return OptionalLong.of(digest);
        }
    }

    static final class Throws extends Words {
        @Override
        String add(String word, ApplyContext context) {
            if (words.size() == 3) throw new IllegalStateException("no room for " + word);
            return super.add(word, context);
        }
    }

    static final class ThrowsInAMonth extends Words {
        @Override
        String add(String word, ApplyContext context) {
            if (word.equals("late")) throw new IllegalStateException("too late");
            if (word.equals("item1"))
                context.schedule("t" + context.position(), context.time().plus(Duration.ofDays(30)), bytes("+late"));
            return super.add(word, context);
        }
    }

    static final class ThrowsAtVersionOne extends Words {
        @Override
        String add(String word, ApplyContext context) {
            if (context.version() == 1) throw new IllegalStateException("too old");
            return super.add(word, context);
        }

        @Override
        public int version() {
            return 2;
        }
    }

    static final class ReusesItsReply extends Words {
        private final byte[] reply = new byte[1];

        @Override
        public byte[] apply(ByteBuffer command, ApplyContext context) {
            super.apply(command, context);
            reply[0] = (byte) words.size();
            return reply;
        }
    }

    /** One instance alone never notices that the count is shared. */
    static final class SharesAField extends Words {
        private static int added;

        SharesAField() {
            added = 0;
        }

        @Override
        String add(String word, ApplyContext context) {
            return "number " + ++added;
        }
    }

    /** Stands for a fault that no replay repeats. */
    static final class DiffersInACluster extends KeepsANote {
        @Override
        Object note(String word) {
            return StackWalker.getInstance()
                    .walk(frames ->
                            frames.anyMatch(frame -> frame.getClassName().endsWith("SimulatedCluster")));
        }
    }
}
