package io.hedgerow.typed;

import org.jspecify.annotations.Nullable;

/**
 * A record that says how to change a state. Check its fields in its constructor, so that a bad one is never sent.
 *
 * @param <S> the state
 * @param <R> the reply; {@link Void} for none
 */
public interface Command<S, R extends @Nullable Object> {
    /** Changes the state, under the rules of {@link io.hedgerow.api.StateMachine#apply}. */
    R apply(S state, Context<S> context);
}
