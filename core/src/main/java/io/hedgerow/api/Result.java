package io.hedgerow.api;

/**
 * The answer to a command or a query.
 *
 * @param reply what the state machine returned; it is not copied, so the caller should not change it
 * @param position the command's position or, for a query, that of the last command that it could see; 0 for a
 *     command that was {@linkplain GroupOptions#withOutOfOrderCommit applied before its turn}
 */
public record Result(byte[] reply, long position) {}
