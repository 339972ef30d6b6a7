package io.hedgerow.sim.internal.kit;

import io.hedgerow.api.StateMachine;
import io.hedgerow.typed.MachineType;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The kind of machine that is being checked: how to make one, and how to see its state. */
public final class Subject {
    private final Supplier<?> factory;
    private final @Nullable Function<StateMachine, String> view;

    /** The factory gives either machines or a {@link MachineType}. The view is the user's, for their own class. */
    @SuppressWarnings("unchecked") // MachineCheck's signatures tie the view to what the factory makes
    public Subject(Supplier<?> factory, @Nullable Function<?, String> view) {
        this.factory = factory;
        this.view = (Function<StateMachine, String>) view;
    }

    /** Makes a machine in its initial state. */
    public Instance open() {
        Object made = factory.get();
        return new Instance(made instanceof MachineType<?> type ? type.get() : (StateMachine) made);
    }

    /** A digest counts even beside a view, since real replicas compare it. */
    Facts stateOf(Instance instance) {
        Facts facts = new Facts();
        Function<StateMachine, String> shown = view;
        if (shown != null) {
            facts.add(Facts.VIEW, Mismatch.guard("compareStatesBy", () -> Text.of(shown.apply(instance.machine()))));
        }
        OptionalLong digest = Mismatch.guard(
                "digest", () -> Objects.requireNonNull(instance.machine().digest(), "the digest is null"));
        facts.add(Facts.DIGEST, digest.isPresent() ? Long.toString(digest.getAsLong()) : "none");
        if (shown == null && digest.isEmpty()) {
            facts.add(Facts.SNAPSHOT, Text.of(Mismatch.guard("snapshot", instance::save)));
        }
        return facts;
    }
}
