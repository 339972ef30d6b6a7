/**
 * Spreads a node's groups over several loops. A <em>shard</em> is one loop and the replicas on it, and shares no protocol
 * state with any other. Shard 0 runs on the node's loop, beside the links. The others are <em>remote</em>: messages and
 * news reach them through one queue, in order. Start at {@link Shards}.
 */
@NullMarked
package io.hedgerow.internal.shard;

import org.jspecify.annotations.NullMarked;
