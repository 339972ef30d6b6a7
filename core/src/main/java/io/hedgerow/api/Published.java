package io.hedgerow.api;

/**
 * An event, and its place among those of its group. The place is the same on every member.
 *
 * @param position that of the command which published it
 * @param index 0 for that command's first event, 1 for its second, and so on
 */
public record Published<E>(long position, int index, E event) {}
