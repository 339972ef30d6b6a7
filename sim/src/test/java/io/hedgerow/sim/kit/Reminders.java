package io.hedgerow.sim.kit;

import io.hedgerow.typed.Codec;
import io.hedgerow.typed.Command;
import io.hedgerow.typed.Context;
import io.hedgerow.typed.Event;
import io.hedgerow.typed.MachineType;
import io.hedgerow.typed.Query;
import io.hedgerow.typed.Since;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** A correct typed machine with time, timers, events and two versions. */
final class Reminders {
    static final MachineType<Reminders> TYPE = MachineType.of(Reminders.class, Reminders::new, new TextCodec());

    final Map<String, Instant> due = new TreeMap<>();

    static Command<Reminders, ?> command(RandomGenerator random) {
        String id = "r" + random.nextInt(20);
        return random.nextInt(4) == 0 ? new Forget(id) : new Remind(id, 1L << random.nextInt(30));
    }

    record Remind(String id, long millis) implements Command<Reminders, String> {
        @Override
        public String apply(Reminders state, Context<Reminders> context) {
            Instant at = context.time().plusMillis(millis);
            state.due.put(id, at);
            context.schedule(id, at, new Ring(id));
            return at.toString();
        }
    }

    record Ring(String id) implements Command<Reminders, String> {
        @Override
        public String apply(Reminders state, Context<Reminders> context) {
            state.due.remove(id);
            context.publish(new Rang(id, context.time().toString()));
            return "rang";
        }
    }

    @Since(2)
    record Forget(String id) implements Command<Reminders, String> {
        @Override
        public String apply(Reminders state, Context<Reminders> context) {
            context.cancel(id);
            return state.due.remove(id) == null ? "unknown" : "forgotten";
        }
    }

    record Rang(String id, String time) implements Event<Reminders> {}

    record When(String id) implements Query<Reminders, String> {
        @Override
        public String ask(Reminders state) {
            return String.valueOf(state.due.get(id));
        }
    }

    /** Writes strings, the state, and records of strings and longs, as words. */
    static final class TextCodec implements Codec {
        @Override
        public void write(@Nullable Object value, Type type, OutputStream out) throws IOException {
            List<String> words = new ArrayList<>();
            if (value instanceof Reminders state) {
                state.due.forEach((id, at) -> words.add(id + " " + at));
            } else if (value instanceof Record) {
                for (RecordComponent field : value.getClass().getRecordComponents()) words.add(valueOf(field, value));
            } else {
                words.add(String.valueOf(value));
            }
            out.write(Words.bytes(String.join("\n", words)));
        }

        @Override
        public Object read(Type type, InputStream in) throws IOException {
            List<String> lines =
                    Words.text(ByteBuffer.wrap(in.readAllBytes())).lines().toList();
            if (type == Reminders.class) {
                Reminders state = new Reminders();
                lines.stream()
                        .map(line -> line.split(" "))
                        .forEach(pair -> state.due.put(pair[0], Instant.parse(pair[1])));
                return state;
            }
            String first = lines.get(0);
            if (type == Remind.class) return new Remind(first, Long.parseLong(lines.get(1)));
            if (type == Rang.class) return new Rang(first, lines.get(1));
            if (type == Ring.class) return new Ring(first);
            if (type == Forget.class) return new Forget(first);
            return type == When.class ? new When(first) : first;
        }

        private static String valueOf(RecordComponent field, Object record) throws IOException {
            try {
                return String.valueOf(field.getAccessor().invoke(record));
            } catch (ReflectiveOperationException e) {
                throw new IOException(e);
            }
        }
    }
}
