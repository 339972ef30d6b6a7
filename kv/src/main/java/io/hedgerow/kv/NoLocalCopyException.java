package io.hedgerow.kv;

/** A call was answered by a machine that is not this {@link Replica}'s, as on a host or for a group placed elsewhere. */
final class NoLocalCopyException extends IllegalStateException {
    private static final long serialVersionUID = 1;

    NoLocalCopyException() {
        super("the group does not run this replica's state machine on this member");
    }
}
