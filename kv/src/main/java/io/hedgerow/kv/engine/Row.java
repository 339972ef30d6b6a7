package io.hedgerow.kv.engine;

import org.jspecify.annotations.Nullable;

/**
 * One change that an {@link Engine} is to make.
 *
 * @param value null to delete the row, which need not exist
 */
@SuppressWarnings("ArrayRecordComponent") // rows are never compared, and a copy of each would slow every write
public record Row(byte[] key, byte @Nullable [] value) {}
