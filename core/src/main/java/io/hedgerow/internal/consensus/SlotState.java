package io.hedgerow.internal.consensus;

import java.util.List;

/**
 * What a core keeps on disk about one undecided slot.
 *
 * @param state the core's own encoding of its ballots, steps or terms
 * @param values the values that the state names; each batch's body is written once, however often it is named
 */
public record SlotState(byte[] state, List<Value> values) {}
