package io.hedgerow.kv.model;

/** A write took effect, but the entries that it asked for could not be returned. Do not repeat it. */
public final class UndeliveredReplyException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final long revision;

    public UndeliveredReplyException(long revision, RuntimeException cause) {
        super(
                "the write was applied, at revision " + revision + ", but its reply was lost: " + cause.getMessage(),
                cause,
                false,
                false);
        this.revision = revision;
    }

    /** The store's revision once the write was done. */
    public long revision() {
        return revision;
    }
}
