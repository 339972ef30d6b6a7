package io.hedgerow.typed;

import org.jspecify.annotations.Nullable;

/**
 * A reply with its position, as in a {@link io.hedgerow.api.Result}.
 *
 * @param position the command's or, for a query, that of the last command that it could see
 */
public record Answer<R extends @Nullable Object>(R reply, long position) {}
