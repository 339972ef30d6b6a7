package io.hedgerow.internal.consensus;

import io.hedgerow.internal.wire.Decoder;
import io.hedgerow.internal.wire.Encoder;

/**
 * A consensus protocol, as the runtime sees it: its replicated state, its core and its codec. It has no state of its
 * own. The runtime never asks which protocol it is running, so whatever a protocol needs done differently is asked for
 * here or on {@link Core}.
 *
 * <p>A group's slots are numbered from 1 for its whole life, and cut into epochs. A decision that ends an epoch is
 * called a seal. Each epoch has one protocol, and starts from nothing: no stored state and no message passes from one
 * to the next.
 *
 * @param <M> its messages, which are immutable
 * @param <A> its replicated state
 */
public interface Algorithm<M, A extends Agreed> {
    /** The state of an epoch before its first slot. */
    A begin(Voters voters, long firstSlot);

    A readAgreed(Decoder in);

    /**
     * Starts a core: when an epoch begins, after a restart, and when a snapshot has moved the prefix. It finds what
     * earlier cores of this epoch stored in the host, and may read but never folds {@code agreed}. Learners run one
     * too.
     */
    Core<M> start(A agreed, Host<M> host);

    /** How many batches a member may have undecided at once, if fewer than distance would call for. */
    default int maxBatchesInFlight() {
        return Integer.MAX_VALUE;
    }

    void write(M message, Encoder out);

    M read(Decoder in);
}
