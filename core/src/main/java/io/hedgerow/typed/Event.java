package io.hedgerow.typed;

/**
 * A record that commands may {@linkplain Context#publish publish}.
 *
 * @param <S> the state of those commands
 */
public interface Event<S> {}
