package io.hedgerow.kv.model;

/**
 * A version of a key without its value.
 *
 * @param bare the entry with an empty value or, for a deletion, {@link KeyValue#absent}
 * @param index tells it from the other versions of its revision
 */
public record Outline(KeyValue bare, int valueLength, long index) {}
