package io.hedgerow.typed;

import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.LongUnaryOperator;

/**
 * The optional parts of a {@link StateMachine}, for a typed machine's state to implement.
 *
 * @param <S> the state itself
 */
public interface StateHooks<S> {
    /** The machine's {@linkplain StateMachine#version version}, if that is higher than any {@link Since} says. */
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

    /** As {@link StateMachine#digest}. */
    default OptionalLong digest() {
        return OptionalLong.empty();
    }

    /** As {@link StateMachine#comparisonVersion}. */
    default int comparisonVersion() {
        return 0;
    }

    /** Moves counters forward in a state that was just read, as {@link StateMachine#restoreFromBackup} describes. */
    default void restoredFromBackup(LongUnaryOperator forward) {}
}
