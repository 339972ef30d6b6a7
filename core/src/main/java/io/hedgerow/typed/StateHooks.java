package io.hedgerow.typed;

import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.LongUnaryOperator;

/**
 * The optional parts of a {@link io.hedgerow.api.StateMachine}, for a typed machine's state to implement.
 *
 * @param <S> the state itself
 */
public interface StateHooks<S> {
    /** The machine's {@linkplain io.hedgerow.api.StateMachine#version version}, if that is higher than any {@link Since} says. */
    default int version() {
        return 1;
    }

    /**
     * A copy that later commands do not change, to be encoded in the background. Without one, commands wait while a
     * snapshot of the state is encoded.
     */
    default Optional<S> frozenCopy() {
        return Optional.empty();
    }

    /** As {@link io.hedgerow.api.StateMachine#digest}. */
    default OptionalLong digest() {
        return OptionalLong.empty();
    }

    /** As {@link io.hedgerow.api.StateMachine#comparisonVersion}. */
    default int comparisonVersion() {
        return 0;
    }

    /** Moves counters forward in a state that was just read, as {@link io.hedgerow.api.StateMachine#restoreFromBackup} describes. */
    default void restoredFromBackup(LongUnaryOperator forward) {}
}
