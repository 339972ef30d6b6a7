package io.hedgerow.api;

import java.time.Instant;

/**
 * What is known about the command being applied, and what it may do beside changing its machine. It is the same on every
 * replica. Only Hedgerow implements this.
 *
 * <p>Time, timers and events need {@linkplain FormatLevel format level} 2. Their methods throw {@link
 * IllegalStateException} at level 1, and for a command that {@linkplain StateMachine#conflicts may be applied out of
 * order}. A machine that {@linkplain StateMachine#durablePosition keeps its own disk} has the time, but no timers or
 * events.
 */
public interface ApplyContext {
    /**
     * The command's position in its group: 1 for the first command, and one more for each after it. There may be gaps,
     * since a remote {@link Client}'s session, a repeated command and a timer that was cancelled at the last moment take
     * positions too. It is 0 for a command that {@linkplain StateMachine#conflicts may be applied out of order}.
     */
    long position();

    /**
     * The group's time, to the microsecond: about when the command was submitted. It never goes back, and several commands
     * may share one. It comes from the median of the members' clocks, so one wrong clock cannot move it ahead.
     */
    Instant time();

    /** The {@linkplain StateMachine#version version} of this machine that the group has agreed on. It never falls. */
    int version();

    /**
     * Sets a timer: once the group's time has reached {@code at}, this machine is given the command, exactly once and at a
     * position of its own. Its reply goes to nobody. Timers fire in the order of their times, and then of their setting.
     *
     * @param id replaces this machine's timer of the same id, if one is set
     * @param command copied before this returns
     */
    void schedule(String id, Instant at, byte[] command);

    /** Keeps this machine's timer from firing. It does nothing if none of that id is set. */
    void cancel(String id);

    /**
     * Gives an event to this machine's {@linkplain Group#subscribe subscribers}, once the command has been applied.
     *
     * @param event copied before this returns
     */
    void publish(byte[] event);
}
