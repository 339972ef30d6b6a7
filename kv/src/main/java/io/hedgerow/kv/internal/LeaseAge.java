package io.hedgerow.kv.internal;

/** One member's word that at least this much time has passed since a lease's renewal. */
public record LeaseAge(long id, long renewal, long millis) {}
