package io.hedgerow.compatibility;

import io.hedgerow.jackson.JacksonCodec;
import io.hedgerow.typed.Command;
import io.hedgerow.typed.Context;
import io.hedgerow.typed.Event;
import io.hedgerow.typed.MachineType;
import io.hedgerow.typed.Query;
import io.hedgerow.typed.Since;
import io.hedgerow.typed.StateHooks;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** The fixtures' typed machine, which must never change. Its state has each sort of value that the codec writes its own way. */
final class Agenda implements StateHooks<Agenda> {
    static final MachineType<Agenda> TYPE = JacksonCodec.machine(Agenda.class, Agenda::new);

    private final List<String> log = new ArrayList<>();
    private final Map<String, Meeting> meetings = new TreeMap<>();
    private final Set<String> called = new LinkedHashSet<>();
    private final Map<String, Tally> tallies = new LinkedHashMap<>();
    private final List<Tally> sameTallies = new ArrayList<>();

    sealed interface Place permits Room, Phone {}

    record Room(int number) implements Place {}

    record Phone(Optional<String> code) implements Place {}

    record Meeting(Instant at, Duration notice, Place place) {}

    static final class Tally {
        private int count;
    }

    record Called(String name) implements Event<Agenda> {}

    record Plan(String name, Duration notice, Place place) implements Command<Agenda, String> {
        @Override
        public String apply(Agenda agenda, Context<Agenda> context) {
            agenda.meetings.put(name, new Meeting(context.time().plus(notice), notice, place));
            Tally tally = new Tally();
            agenda.tallies.put(name, tally);
            agenda.sameTallies.add(tally);
            context.schedule(name, notice, new Call(name));
            return agenda.note("plan " + name, context);
        }
    }

    @Since(2)
    record Cancel(String name) implements Command<Agenda, String> {
        @Override
        public String apply(Agenda agenda, Context<Agenda> context) {
            context.cancel(name);
            return agenda.note("cancel " + name, context);
        }
    }

    record Call(String name) implements Command<Agenda, String> {
        @Override
        public String apply(Agenda agenda, Context<Agenda> context) {
            agenda.called.add(name);
            Objects.requireNonNull(agenda.tallies.get(name)).count++;
            context.publish(new Called(name));
            return agenda.note("call " + name, context);
        }
    }

    /** Each command with its position, time and version, and then the rest of the state. */
    record Show() implements Query<Agenda, List<String>> {
        @Override
        public List<String> ask(Agenda agenda) {
            List<String> lines = new ArrayList<>(agenda.log);
            agenda.meetings.forEach((name, meeting) -> lines.add(name + " " + meeting));
            lines.add("tallies "
                    + agenda.sameTallies.stream().map(each -> each.count).toList());
            lines.add("called " + agenda.called);
            return lines;
        }
    }

    @Override
    public int version() {
        return 2;
    }

    private String note(String what, Context<Agenda> context) {
        String line = context.position() + " " + context.time() + " v" + context.version() + " " + what;
        log.add(line);
        return line;
    }
}
