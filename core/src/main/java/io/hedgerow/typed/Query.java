package io.hedgerow.typed;

import org.jspecify.annotations.Nullable;

/**
 * A record that asks something of a state.
 *
 * @param <S> the state
 * @param <R> the answer
 */
public interface Query<S, R extends @Nullable Object> {
    /** Answers without changing the state. The answer is encoded at once, so it may share objects with the state. */
    R ask(S state);
}
