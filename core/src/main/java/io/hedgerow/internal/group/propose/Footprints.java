package io.hedgerow.internal.group.propose;

import io.hedgerow.internal.consensus.Batch;
import io.hedgerow.internal.consensus.Buckets;
import java.util.function.Consumer;

/** Asks the state machines what a batch conflicts with. Used on the loop, where the answers come in order. */
public interface Footprints {
    void find(Batch batch, Consumer<Buckets> then);
}
