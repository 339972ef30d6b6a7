package io.hedgerow.api;

/** What is known about the command being applied; the same on every replica. Only Hedgerow implements this. */
public interface ApplyContext {
    /**
     * The command's position in its group: 1 for the first command, and one more for each after it. A remote {@link
     * Client} leaves gaps, since opening a session and repeating a command take positions too. It is 0 for a command
     * that {@linkplain StateMachine#conflicts may be applied out of order}.
     */
    long position();
}
