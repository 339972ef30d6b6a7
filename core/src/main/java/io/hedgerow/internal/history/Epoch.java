package io.hedgerow.internal.history;

import io.hedgerow.internal.consensus.Agreed;
import io.hedgerow.internal.consensus.Algorithm;
import io.hedgerow.internal.consensus.Core;
import io.hedgerow.internal.consensus.Host;
import io.hedgerow.internal.consensus.Voters;
import io.hedgerow.internal.wire.Decoder;

/** A protocol together with its replicated state, which ties their types to each other. */
public record Epoch<M, A extends Agreed>(Algorithm<M, A> algorithm, A agreed) {
    static <M, A extends Agreed> Epoch<M, A> begin(Algorithm<M, A> algorithm, Voters voters, long firstSlot) {
        return new Epoch<>(algorithm, algorithm.begin(voters, firstSlot));
    }

    static <M, A extends Agreed> Epoch<M, A> read(Algorithm<M, A> algorithm, Decoder in) {
        return new Epoch<>(algorithm, algorithm.readAgreed(in));
    }

    public Core<M> start(Host<M> host) {
        return algorithm.start(agreed, host);
    }
}
