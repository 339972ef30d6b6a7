package io.hedgerow.sim.internal.kit;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** One walk through a trace's entries. It knows the entry that it is at, and closes the machines that it opened. */
final class Replay {
    private final Subject subject;
    private final long seed;
    private final List<Trace.Entry> entries;
    private final Set<Instance> open = new LinkedHashSet<>();
    private int index;

    Replay(Subject subject, long seed, List<Trace.Entry> entries) {
        this.subject = subject;
        this.seed = seed;
        this.entries = entries;
    }

    /** Runs a walk, and puts the first mismatch down to this cause. */
    Optional<Finding> attempt(Cause cause, Consumer<Replay> walk) {
        try {
            walk.accept(this);
            return Optional.empty();
        } catch (Mismatch mismatch) {
            String what = String.valueOf(mismatch.getMessage());
            return Optional.of(new Finding(seed, entry().step(), what, cause, mismatch.getCause()));
        } finally {
            open.forEach(Instance::close);
        }
    }

    int size() {
        return entries.size();
    }

    Trace.Entry entry() {
        return entries.get(index);
    }

    Replay at(int entry) {
        index = entry;
        return this;
    }

    Instance open() {
        Instance instance = subject.open();
        open.add(instance);
        return instance;
    }

    void close(Instance instance) {
        open.remove(instance);
        instance.close();
    }

    Applied apply(Instance instance) {
        return Mismatch.guard("apply", () -> instance.apply(entry().step()));
    }

    byte[] save(Instance instance) {
        return Mismatch.guard("snapshot", instance::save);
    }

    Instance restore(Instance instance, byte[] snapshot) {
        return Mismatch.guard("restore", () -> {
            instance.restore(snapshot);
            return instance;
        });
    }

    /** Applies this entry's command, and checks its outcome and the state. */
    void applyAndCheck(Instance instance, String when) {
        entry().expected().require(Facts.of(apply(instance)), when);
        checkState(instance, when);
    }

    void checkState(Instance instance, String when) {
        entry().expected().require(subject.stateOf(instance), when);
    }

    void checkAnswers(Instance instance, String when) {
        for (Probe probe : entry().probes()) entry().expected().require(ask(instance, probe), when);
    }

    /** A query may throw, which rejects it alone. */
    static Facts ask(Instance instance, Probe probe) {
        String answer;
        try {
            answer = Text.of(instance.query(probe.query()));
        } catch (RuntimeException rejection) {
            answer = "rejected by " + Text.of(rejection.getClass().getName());
        }
        return new Facts().add("the answer to the query " + probe.label(), answer);
    }
}
