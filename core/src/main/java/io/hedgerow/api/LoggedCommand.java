package io.hedgerow.api;

/**
 * A command read back from a group's log.
 *
 * @param machine the name of the state machine that it went to
 */
public record LoggedCommand(long position, String machine, byte[] command) {}
